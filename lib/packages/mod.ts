import { lookUp } from "./cache.ts";
import type { Installed, InstallRequest } from "./request.ts";
import { checkDependencies, checkPins } from "./specs.ts";

export { checkDependencies };
export type { Installed, InstallRequest, Pins, Registry } from "./request.ts";

/** How long a choice of versions is reused for specs that come with no pins. */
const FRESH_MS = 24 * 60 * 60 * 1000;
/** How long newer versions are then waited for, as the network may be down without saying so. */
const REFRESH_MS = 20_000;

/** Returns a folder that holds these packages, and installs them unless they are cached. */
export async function install(request: InstallRequest): Promise<Installed> {
  checkDependencies(request.registry, request.specs);
  checkPins(request.registry, request.pinned ?? {});
  const cached = lookUp(request);
  if (cached && (request.pinned || Date.now() - cached.at < FRESH_MS)) return cached.installed;

  const { runInstaller } = await import("./installer.ts");
  if (!cached) return await runInstaller(request);
  const signal = AbortSignal.any([
    AbortSignal.timeout(REFRESH_MS),
    ...request.signal ? [request.signal] : [],
  ]);
  try {
    return await runInstaller({ ...request, signal });
  } catch {
    request.signal?.throwIfAborted();
    request.onProgress?.("Could not get newer versions; using the installed ones");
    return cached.installed;
  }
}
