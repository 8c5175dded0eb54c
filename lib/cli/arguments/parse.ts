// Commander takes 30 ms to load. The MCP SDK has the server load most of `node:util` in any case.
import { parseArgs } from "node:util";
import { UsageFailure } from "../../errors/failure.ts";
import { didYouMean } from "../../text/nearest.ts";
import { COMMANDS, type Invocation } from "../commands/mod.ts";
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

/** The command that `args` name, with what it was given. Flags may come before it or after. */
export function parse(args: string[]): Invocation & { command: string } {
  const { tokens, positionals } = parseArgs({
    args,
    options: OPTIONS,
    strict: false,
    tokens: true,
  });
  const given = tokens.filter((token) => token.kind === "option");
  const asks = (name: FlagName): boolean => given.some((flag) => flag.name === name);
  if (asks("help")) return { command: "help", operands: positionals.slice(0, 1), flags: {} };
  if (asks("version")) return { command: "help", operands: [], flags: { version: true } };

  const [command = "serve", ...operands] = positionals;
  // `--allow-read data` would approve every path, and leave `data` as a word too many.
  const loose = given.find((flag) =>
    FLAGS[flag.name as FlagName]?.kind === "scope" && flag.value === undefined &&
    tokens.some((next) => next.kind === "positional" && next.index === flag.index + 1)
  );
  const hint = loose ? ` A list follows "=", as in ${loose.rawName}=a,b.` : "";
  const known = Object.hasOwn(COMMANDS, command);

  const flags: Record<string, Value> = {};
  for (const flag of given) {
    checkTaken(flag, known ? command : undefined);
    flags[flag.name] = valueOf(flag, flags[flag.name]);
  }
  if (!known) {
    throw new UsageFailure(notOneOf("command", command, Object.keys(COMMANDS)).message + hint);
  }
  checkOperands(command, operands, hint);
  return { command, operands, flags: flags as Flags };
}

function checkTaken({ name, rawName }: Given, command: string | undefined): void {
  const taken = command ? COMMANDS[command].flags : Object.keys(FLAGS);
  if ((taken as string[]).includes(name)) return;
  const see = ` See toolkiln ${command ? `${command} ` : ""}--help.`;
  if (Object.hasOwn(FLAGS, name)) throw new UsageFailure(`${command} takes no ${rawName}.${see}`);
  const advice = rawName.startsWith("--")
    ? didYouMean(rawName, taken.map((flag) => `--${flag}`))
    : ` A name that starts with a dash goes after "--".`;
  throw new UsageFailure(`Unknown flag ${rawName}.${advice}${see}`);
}

function checkOperands(command: string, operands: string[], hint: string): void {
  const wanted = COMMANDS[command].operands;
  const usage = `Usage: ${["toolkiln", command, ...wanted].join(" ")}`;
  // `secret` refuses a further word by itself, without repeating it.
  if (operands.length > wanted.length && command !== "secret") {
    throw new UsageFailure(`Unexpected "${operands[wanted.length]}".${hint} ${usage}`);
  }
  const missing = wanted[operands.length];
  if (missing && !missing.startsWith("[")) throw new UsageFailure(`Missing ${missing}. ${usage}`);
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

/** The words that `parse` would read as these flags, of those that are named. */
export function wordsOf(flags: Flags, names: FlagName[]): string[] {
  return names.flatMap((name) => {
    const value = flags[name];
    if (value === undefined) return [];
    if (value === true) return [`--${name}`];
    if (typeof value === "string") return [`--${name}=${value}`];
    // A flag for each item, as an escaped comma beside a separator would be ambiguous.
    return value.map((item) => `--${name}=${item.replaceAll(",", ",,")}`);
  });
}
