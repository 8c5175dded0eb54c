import { dirname, join } from "node:path";
import { Failure } from "../../../lib/errors/failure.ts";
import { isFolder } from "../../../lib/files/stat.ts";
import { shellJoin } from "../../../lib/text/shell_join.ts";
import { checksum } from "../../interpreter/cache_file.ts";
import { runScript } from "../../interpreter/run_script.ts";
import type { Interpreter } from "../../runner.ts";

const WINDOWS = Deno.build.os === "windows";

export function pythonIn(venv: string): string {
  return join(venv, WINDOWS ? "Scripts/python.exe" : "bin/python");
}

/**
 * Returns a virtual environment whose site folder is `packages`, and makes it on first use. A tool
 * runs in it, so a Python that the tool starts has the tool's dependencies too. PYTHONPATH would
 * be lost with a new environment, and would reach other Pythons as well.
 */
export async function venvFor(packages: string, { path, version }: Interpreter): Promise<string> {
  const venv = `${packages}.venv-${checksum(path + version)}`;
  if (isFolder(venv)) return venv;
  const draft = await Deno.makeTempDir({ dir: dirname(packages) });
  try {
    const args = ["-I", "-S", "-B", "-m", "venv", "--without-pip", draft];
    const { success, stderr } = await runScript(path, { args });
    if (!success) throw new Failure(`${path} -m venv failed: ${stderr}`, { code: "unavailable" });
    const [library] = WINDOWS ? [{ name: "" }] : Deno.readDirSync(join(draft, "lib"));
    const site = join(draft, "lib", library.name, "site-packages");
    await Deno.remove(site);
    await Deno.symlink(packages, site, { type: "junction" });
    await addLaunchers(join(packages, "bin"), { draft, venv });
    await Deno.rename(draft, venv);
  } catch (error) {
    await Deno.remove(draft, { recursive: true });
    // Another worker may have finished the same environment first.
    if (!isFolder(venv)) throw error;
  }
  return venv;
}

/** The installer points a package's scripts to a Python that lacks the package. These start them anew. */
async function addLaunchers(
  folder: string,
  { draft, venv }: { draft: string; venv: string },
): Promise<void> {
  for (const { name, isFile } of !WINDOWS && isFolder(folder) ? Deno.readDirSync(folder) : []) {
    using file = isFile ? await Deno.open(join(folder, name)) : undefined;
    const head = new Uint8Array(256);
    await file?.read(head);
    if (!/^#!.*python|^#!\/bin\/sh\n'''exec'/.test(new TextDecoder().decode(head))) continue;
    const launcher = `#!/bin/sh\nexec ${shellJoin([pythonIn(venv), join(folder, name)])} "$@"\n`;
    await Deno.writeTextFile(join(draft, "bin", name), launcher, { mode: 0o755 });
  }
}
