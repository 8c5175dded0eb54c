import { Failure, UnknownTool, UsageFailure } from "../failure.ts";
import { COMMANDS } from "./command_table.ts";
import { parse } from "./parse.ts";

/** Runs a command line. Every command but `serve` ends the process when it is done. */
export async function run(args: string[]): Promise<void> {
  try {
    const { command, ...invocation } = parse(args);
    const status = await (await COMMANDS[command].load()).run(invocation);
    if (command !== "serve") Deno.exit(status ?? 0);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { plain } = await import("./terminal/text.ts");
    console.error("toolkiln: %s", plain(error.message));
    Deno.exit(error instanceof UsageFailure || error instanceof UnknownTool ? 2 : 1);
  }
}
