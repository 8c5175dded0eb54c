import { Failure, UsageFailure } from "../../errors/failure.ts";
import type { Kiln } from "../../kiln/kiln.ts";
import { type Binding, describeBinding } from "../../network/binding.ts";
import { checkVariable } from "../../secrets/names.ts";
import { parseBinding } from "../../secrets/parse_binding.ts";
import { placeOf } from "../../secrets/secret.ts";
import { escapeControls, oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, type Flags, flagsUnder } from "../arguments/flags.ts";
import { readInput } from "../terminal/input.ts";
import { notOneOf } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

const SET_FLAGS = flagsUnder("The secret");

export const command: Command = {
  operands: ["set|list|remove|migrate", "[NAME]"],
  summary: "Keep values for tools that declare env",
  flags: [...SET_FLAGS, ...DATA_FLAGS],
  examples: [
    "set GITHUB_TOKEN --host api.github.com",
    'set GITHUB_TOKEN --host api.github.com --method GET --from "gh auth token"',
    "set PGPASSWORD < password.txt",
    "list",
  ],
  hidesOperands: true,
  run,
};

type Secrets = Kiln["secrets"];

const ACTIONS = { set, list, remove, migrate };

/** Linux refuses to start a process with a longer variable. */
const MOST_BYTES = 120_000;

function run({ operands: [action, name, ...rest], flags }: Invocation): Promise<void> {
  // The message must not repeat what may be the secret.
  if (rest.length > 0 || name?.includes("=") || action.includes("=")) {
    throw new UsageFailure(
      "A secret is never taken from the command line, where other programs can see it. " +
        "Run toolkiln secret set NAME, and type the value or pipe it in.",
    );
  }
  if (!Object.hasOwn(ACTIONS, action)) throw notOneOf("action", action, Object.keys(ACTIONS));
  const stray = action !== "set" && SET_FLAGS.some((flag) => flags[flag] !== undefined);
  if (stray || ["set", "remove"].includes(action) === (name === undefined)) {
    throw new UsageFailure(
      "Usage: toolkiln secret set NAME [--host HOSTS] [--from COMMAND] | list | remove NAME | migrate",
    );
  }
  return withKiln(
    flags,
    ({ secrets }) => ACTIONS[action as keyof typeof ACTIONS](secrets, flags, name),
  );
}

async function set(secrets: Secrets, flags: Flags, name: string): Promise<void> {
  const { host: hosts, method: methods, path: paths, field: fields, body, from } = flags;
  checkVariable(name);
  const binding = parseBinding({ hosts, methods, paths, fields, body });
  if (from?.trim() === "") throw new UsageFailure("--from is empty. Give it a command.");
  const before = secrets.find(name)?.binding;
  const given = from === undefined ? await readValue(name) : { command: from };
  const { secret, notInKeychain } = await secrets.set(name, given, binding).catch(showOutput);
  const moved = "keychain" in secret ? await secrets.migrate() : [];
  const place = {
    file: `It is in a file that only you can read. ${notInKeychain}`,
    keychain: "It is in the keychain.",
    command: "Only the command is stored.",
  }[placeOf(secret)];
  const lines = [
    `Saved ${name}. ${place}`,
    ...moved.length > 0 ? [`Moved there from the file: ${moved.join(", ")}.`] : [],
    ...await describeUse(name, binding, before),
  ];
  print(flags, { name, status: "set" }, () => lines.map(oneLine).join("\n"));
}

async function describeUse(name: string, binding?: Binding, before?: Binding): Promise<string[]> {
  if (!binding) {
    return [
      ...before ? [`It is no longer bound for use ${describeBinding(before)}.`] : [],
      `A tool that declares ${name} gets the value itself, so each edit of it needs your review.`,
      "If it is for a web API, set it again with --host HOST, and tools get only a placeholder.",
    ];
  }
  const { enforced, detail } = await (await import("../../sandbox/mod.ts")).sandboxStatus();
  return [
    `Tools get a placeholder, and can use the secret only ${describeBinding(binding)}.`,
    ...enforced ? [] : [`No tool can use it here, because that needs the sandbox. ${detail}`],
  ];
}

/** The user may see what their command printed, which an agent never does. */
async function showOutput(error: unknown): Promise<never> {
  const { ProgramFailure } = await import("../../secrets/capture.ts");
  if (!(error instanceof Failure && error.cause instanceof ProgramFailure)) throw error;
  throw new Failure(`${error.message}\n${escapeControls(error.cause.stderr)}`.trimEnd());
}

function list(secrets: Secrets, flags: Flags): void {
  const names = secrets.names();
  const details: Record<string, { binding?: Binding; command?: string }> = {};
  const lines = names.map((name) => {
    const secret = secrets.find(name)!;
    const [binding, command] = [secret.binding, "command" in secret ? secret.command : undefined];
    if (binding || command) details[name] = { binding, command };
    const words = [name, binding && describeBinding(binding), command && `from: ${command}`];
    return oneLine(words.filter(Boolean).join(" "));
  });
  const data = { secrets: names, ...Object.keys(details).length > 0 && { details } };
  print(flags, data, () => lines.join("\n") || "No secrets.");
}

async function remove(secrets: Secrets, flags: Flags, name: string): Promise<void> {
  if (!await secrets.remove(name)) {
    throw new UsageFailure(`No secret is named ${name}. See toolkiln secret list.`);
  }
  print(flags, { name, status: "removed" }, () => oneLine(`Removed ${name}.`));
}

async function migrate(secrets: Secrets, flags: Flags): Promise<void> {
  await secrets.keychain().catch(showOutput);
  const moved = await secrets.migrate();
  const left = secrets.names().filter((name) => placeOf(secrets.find(name)!) === "file");
  print(flags, { moved, left }, () =>
    `Moved to the keychain: ${moved.join(", ") || "nothing"}.` +
    (left.length > 0 ? ` It did not take ${left.join(", ")}.` : ""));
}

async function readValue(name: string): Promise<string> {
  const value = Deno.stdin.isTerminal()
    ? await (await import("../terminal/prompt.ts")).readHidden(`Value of ${oneLine(name)}: `)
    : (await readInput("-", MOST_BYTES)).replace(/\r?\n$/, "");
  if (value === "") throw new UsageFailure(`The value is empty, so ${name} was not saved.`);
  return value;
}
