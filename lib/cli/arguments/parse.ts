// A parser package would slow every start, and the MCP SDK loads most of `node:util` in any case.
import { parseArgs } from "node:util";
import { UsageFailure } from "../../errors/failure.ts";
import { didYouMean } from "../../text/nearest.ts";
import type { Command, CommandTable, Invocation } from "./command.ts";
import { type FlagName, FLAGS, type Flags } from "./flags.ts";
import { notOneOf } from "./values.ts";

interface Given {
  name: string;
  rawName: string;
  value?: string;
  inlineValue?: boolean;
}

type Value = Flags[FlagName];

const OPTIONS = Object.fromEntries(
  Object.entries(FLAGS).map(([name, { kind, short }]) => [name, {
    type: kind === "value" || kind === "list" ? "string" as const : "boolean" as const,
    ...short && { short },
  }]),
);

/** Finds the command that `args` name, and what it was given. Flags may come before it or after. */
export async function parse(
  args: string[],
  commands: CommandTable,
): Promise<{ command: Command; invocation: Invocation }> {
  const { tokens, positionals } = parseArgs({
    args,
    options: OPTIONS,
    strict: false,
    tokens: true,
  });
  const given = tokens.filter((token) => token.kind === "option");
  const asks = (name: FlagName): boolean => given.some((flag) => flag.name === name);
  if (asks("help") || asks("version")) {
    const flags: Flags = asks("help") ? {} : { version: true };
    const { command } = await commands.help();
    return { command, invocation: { operands: positionals.slice(0, 1), flags, commands } };
  }

  const [name = "serve", ...operands] = positionals;
  // `--allow-read data` would approve every path, and leave `data` as a word too many.
  const loose = given.find((flag) =>
    FLAGS[flag.name as FlagName]?.kind === "scope" && flag.value === undefined &&
    tokens.some((next) => next.kind === "positional" && next.index === flag.index + 1)
  );
  const hint = loose ? ` A list follows "=", as in ${loose.rawName}=a,b.` : "";
  const command = Object.hasOwn(commands, name) ? (await commands[name]()).command : undefined;

  const flags: Record<string, Value> = {};
  for (const flag of given) {
    checkFlag(flag, name, command);
    flags[flag.name] = valueOf(flag, flags[flag.name]);
  }
  if (!command) {
    throw new UsageFailure(notOneOf("command", name, Object.keys(commands)).message + hint);
  }
  const usage = `Usage: ${["toolkiln", name, ...command.operands].join(" ")}`;
  const [extra, missing] = [operands[command.operands.length], command.operands[operands.length]];
  if (extra !== undefined && !command.hidesOperands) {
    throw new UsageFailure(`Unexpected "${extra}".${hint} ${usage}`);
  }
  if (missing && !missing.startsWith("[")) throw new UsageFailure(`Missing ${missing}. ${usage}`);
  return { command, invocation: { operands, flags: flags as Flags, commands } };
}

/** A mistyped flag can make its value look like a command, so flags are checked even without one. */
function checkFlag({ name, rawName }: Given, commandName: string, command?: Command): void {
  const taken: string[] = command?.flags ?? Object.keys(FLAGS);
  if (taken.includes(name)) return;
  const see = ` See toolkiln ${command ? `${commandName} ` : ""}--help.`;
  if (Object.hasOwn(FLAGS, name)) {
    throw new UsageFailure(`${commandName} takes no ${rawName}.${see}`);
  }
  const advice = rawName.startsWith("--")
    ? didYouMean(rawName, taken.map((flag) => `--${flag}`))
    : ` A name that starts with a dash goes after "--".`;
  throw new UsageFailure(`Unknown flag ${rawName}.${advice}${see}`);
}

function valueOf({ name, rawName, value, inlineValue }: Given, before: Value): Value {
  const { kind, placeholder } = FLAGS[name as FlagName];
  if (kind === "switch") {
    if (value === undefined) return true;
    throw new UsageFailure(`${rawName} takes no value; found "${value}".`);
  }
  if (kind === "scope" && value === undefined) return true;
  if (!value || (!inlineValue && value.startsWith("--"))) {
    throw new UsageFailure(`${rawName} needs a value: ${rawName}=${placeholder}.`);
  }
  if (kind === "value") return value;
  const items = splitList(rawName, value);
  return before === true || [...before ?? [], ...items];
}

/** As in Deno, `,,` stands for a comma inside an item. */
function splitList(flag: string, text: string): string[] {
  const items = text.replaceAll(",,", "\0").split(",").map((item) => item.replaceAll("\0", ","));
  if (items.includes("")) throw new UsageFailure(`${flag} has an empty item in "${text}".`);
  return items;
}

/** Writes the flags among `names` as words that `parse` would read back. */
export function formatFlags(flags: Flags, names: FlagName[]): string[] {
  return names.flatMap((name) => {
    const value = flags[name];
    if (value === undefined) return [];
    if (value === true) return [`--${name}`];
    if (typeof value === "string") return [`--${name}=${value}`];
    // Each item gets its own flag, because an escaped comma beside a separator would be ambiguous.
    return value.map((item) => `--${name}=${item.replaceAll(",", ",,")}`);
  });
}
