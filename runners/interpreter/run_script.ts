import { Failure, messageOf } from "../../lib/errors/failure.ts";

export interface ScriptOptions {
  args: string[];
  /** Sent on standard input. */
  input?: string;
  /** The whole environment. */
  env?: Record<string, string>;
  timeoutMs?: number;
}

export interface ScriptOutput {
  success: boolean;
  stdout: string;
  stderr: string;
}

const WINDOWS = Deno.build.os === "windows";
const UNAVAILABLE = { code: "unavailable" } as const;

/**
 * Runs an interpreter on a script of our own, unconfined, so never on a tool's code. It starts in a
 * folder where it can find nothing of the project's.
 */
export async function runScript(command: string, script: ScriptOptions): Promise<ScriptOutput> {
  const { input, timeoutMs = 30_000 } = script;
  const child = spawn(command, script);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    child.kill("SIGKILL");
  }, timeoutMs);
  // If the script ends without reading all its input, its status reports the failure.
  if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  child.status.then(() => clearTimeout(timer));
  const { success, signal, stdout, stderr } = await child.output();
  if (timedOut) {
    throw new Failure(`${command} gave no answer within ${timeoutMs / 1000} s.`, UNAVAILABLE);
  }
  // A SIGKILL comes from outside, so it says nothing about the script or its input.
  if (signal === "SIGKILL") throw new Failure(`${command} was killed. Try again.`, UNAVAILABLE);
  const decoder = new TextDecoder();
  return { success, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

function spawn(command: string, { args, input, env }: ScriptOptions): Deno.ChildProcess {
  const systemRoot = WINDOWS ? Deno.env.get("SystemRoot") : undefined;
  try {
    return new Deno.Command(command, {
      args,
      cwd: systemRoot ?? "/",
      clearEnv: true,
      env: systemRoot ? { SystemRoot: systemRoot, ...env } : env,
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  } catch (error) {
    throw new Failure(`${command} could not be started: ${messageOf(error)}`, UNAVAILABLE);
  }
}
