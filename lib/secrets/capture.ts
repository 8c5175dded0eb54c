import { spawn } from "node:child_process";
import { Failure, messageOf } from "../errors/failure.ts";

/** This leaves time to unlock a keychain or a password manager. */
const TIMEOUT_MS = 60_000;
const MAX_CHARACTERS = 200_000;

interface CaptureOptions {
  input?: string;
  /** These are added to the server's own variables. */
  env?: Record<string, string>;
  cwd?: string;
  /** `program` is a whole command line, for the system's shell. */
  shell?: boolean;
}

/** A program failed. What it printed may hold a secret, so that is kept out of the message. */
export class ProgramFailure extends Failure {
  readonly stderr: string;

  constructor(message: string, stderr: string) {
    super(message, { code: "unavailable" });
    this.stderr = stderr;
  }
}

/** Runs one of the user's programs, unconfined, and returns the secret that it prints. */
export function capture(
  program: string,
  args: string[],
  { input, env, cwd, shell }: CaptureOptions = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, shell, env: { ...Deno.env.toObject(), ...env } });
    const printed = { stdout: "", stderr: "" };
    const fail = (how: string): void => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdio.forEach((stream) => stream?.destroy());
      reject(new ProgramFailure(`${shell ? "The command" : program} ${how}.`, printed.stderr));
    };
    const timer = setTimeout(() => fail(`did not end within ${TIMEOUT_MS / 1000} s`), TIMEOUT_MS);
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        if ((printed[name] += text).length > MAX_CHARACTERS) fail("printed too much");
      });
    }
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) => fail(`could not be started (${messageOf(error)})`));
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(printed.stdout);
      else fail(`ended with status ${code ?? signal}`);
    });
  });
}
