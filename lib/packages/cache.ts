import { join } from "node:path";
import { digestOf } from "../json/digest.ts";
import { isFolder } from "../files/stat.ts";
import type { Installed, InstallRequest, Pins } from "./request.ts";

/*
 * In the state folder's packages/:
 *
 *   KEY/        one finished install, never changed; KEY is of the versions that it holds
 *   KEY.json    which versions a request led to, and when; KEY is of the request
 *   KEY.venv-*  the virtual environment in which Python tools use that install
 *   files/      one copy of each installed file, by digest; the installs hold hard links to it
 *   work/       installs under way
 *   downloads/  the installers' own caches
 */

export interface Choice {
  pinned: Pins;
  /** Milliseconds since the epoch. */
  at: number;
}

/** Returns the cache key of these specs and pins on this system. */
function keyOf(request: InstallRequest, pinned: Pins | undefined): string {
  const { registry, specs, interpreter } = request;
  const python = registry === "pypi" ? [interpreter.path, interpreter.version] : [];
  const content = [registry, specs.toSorted(), pinned ?? null, Deno.build.target, python];
  return digestOf(content).slice(0, 32);
}

export function rootOf(request: InstallRequest): string {
  return join(request.state, "packages");
}

/** Returns the folder of an install. The same path with `.json` records a request for it. */
export function pathOf(request: InstallRequest, pinned: Pins | undefined): string {
  return join(rootOf(request), keyOf(request, pinned));
}

/** Returns the packages that this request was last given, if they are still installed. */
export function lookUp(request: InstallRequest): { installed: Installed; at: number } | undefined {
  try {
    const record = Deno.readTextFileSync(`${pathOf(request, request.pinned)}.json`);
    const { pinned, at }: Choice = JSON.parse(record);
    const folder = pathOf(request, pinned);
    if (isFolder(folder)) return { installed: { folder, pinned }, at };
  } catch {
    // A missing or damaged record is written again by the install that follows.
  }
}
