import { Failure } from "../errors/failure.ts";
import { COMMANDS } from "./commands/mod.ts";
import { parse } from "./arguments/parse.ts";

/** Runs a command line. It then exits, because a pending read of stdin would keep Deno alive. */
export async function run(args: string[]): Promise<void> {
  try {
    const { command, invocation } = await parse(args, COMMANDS);
    Deno.exit(await command.run(invocation) ?? 0);
  } catch (error) {
    // A reader such as `head` closed the pipe early, which is no error.
    if (error instanceof Deno.errors.BrokenPipe) Deno.exit(0);
    if (!(error instanceof Failure)) throw error;
    const { escapeControls } = await import("../text/plain_text.ts");
    const { withRemedies } = await import("./remedies.ts");
    console.error(`toolkiln: ${escapeControls(withRemedies(error.message, error.remedies))}`);
    Deno.exit(error.code === "usage" || error.code === "unknown_tool" ? 2 : 1);
  }
}
