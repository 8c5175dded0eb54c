import { join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import type { Job } from "../request.ts";
import { runBarePython } from "./command.ts";

export function pythonIn(venv: string): string {
  return join(venv, Deno.build.os === "windows" ? "Scripts/python.exe" : "bin/python");
}

/**
 * Makes an empty virtual environment in the job's folder. Installers start Python with its site
 * packages, and those of the tool's interpreter must not run outside the sandbox.
 */
export async function makeVenv(job: Job, { withPip }: { withPip: boolean }): Promise<string> {
  const venv = join(job.work, "venv");
  const made = await runBarePython(job, ["-m", "venv", ...withPip ? [] : ["--without-pip"], venv]);
  if (!made.success) {
    throw new Failure(
      `${job.interpreter.path} cannot make a virtual environment. Ask the user to install uv, or ` +
        `Python's venv module (python3-venv on Debian and Ubuntu).\n${made.stdout}${made.stderr}`,
    );
  }
  return venv;
}
