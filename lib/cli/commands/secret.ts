import { UsageFailure } from "../../errors/failure.ts";
import { oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { readInput } from "../terminal/input.ts";
import { notOneOf } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

export const command: Command = {
  operands: ["set|list|remove", "[NAME]"],
  summary: "Keep values for tools that declare env",
  flags: DATA_FLAGS,
  examples: ["set GITHUB_TOKEN", "set GITHUB_TOKEN < token.txt", "list"],
  hidesOperands: true,
  run,
};

const ACTIONS = ["set", "list", "remove"];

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
  if (!ACTIONS.includes(action)) throw notOneOf("action", action, ACTIONS);
  if ((action === "list") !== (name === undefined)) {
    throw new UsageFailure("Usage: toolkiln secret set NAME | list | remove NAME");
  }
  return withKiln(flags, async ({ secrets }) => {
    if (action === "list") {
      const names = secrets.names();
      print(flags, { secrets: names }, () => names.map(oneLine).join("\n") || "No secrets.");
    } else if (action === "set") {
      await secrets.set(name, await valueFor(name));
      print(flags, { name, status: "set" }, () => oneLine(`Saved ${name}.`));
    } else {
      if (!await secrets.remove(name)) {
        throw new UsageFailure(`No secret is named ${name}. See toolkiln secret list.`);
      }
      print(flags, { name, status: "removed" }, () => oneLine(`Removed ${name}.`));
    }
  });
}

async function valueFor(name: string): Promise<string> {
  const value = Deno.stdin.isTerminal()
    ? await (await import("../terminal/prompt.ts")).readHidden(`Value of ${oneLine(name)}: `)
    : (await readInput("-", MOST_BYTES)).replace(/\r?\n$/, "");
  if (value === "") throw new UsageFailure(`The value is empty, so ${name} was not saved.`);
  return value;
}
