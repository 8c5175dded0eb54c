import { join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import type { Installation } from "../request.ts";
import { runBarePython } from "./command.ts";

/**
 * Makes an empty virtual environment in the work folder. Installers start Python with its site
 * packages, and those of the tool's interpreter must not run outside the sandbox.
 */
export async function makeVenv(
  installation: Installation,
  { withPip }: { withPip: boolean },
): Promise<string> {
  const venv = join(installation.work, "venv");
  const made = await runBarePython(installation, [
    "-m",
    "venv",
    ...withPip ? [] : ["--without-pip"],
    venv,
  ]);
  if (!made.success) {
    throw new Failure(
      `${installation.interpreter.path} cannot make a virtual environment. Ask the user to install uv, or ` +
        `Python's venv module (python3-venv on Debian and Ubuntu).\n${made.stdout}${made.stderr}`,
    );
  }
  return venv;
}
