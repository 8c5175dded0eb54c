import { join } from "node:path";

/** Resolves a path in this checkout, whatever the working folder is. */
export function inCheckout(...steps: string[]): string {
  return join(import.meta.dirname!, "..", ...steps);
}

/** Runs a step of a build, and throws with what it printed if it fails. */
export async function step(command: string, args: string[], cwd?: string): Promise<void> {
  const env = { NO_COLOR: "1", RUST_BACKTRACE: "0" };
  const { success, stderr } = await new Deno.Command(command, { args, cwd, env }).output();
  if (!success) {
    throw new Error(`${command} ${args[0]} failed:\n${new TextDecoder().decode(stderr)}`);
  }
}
