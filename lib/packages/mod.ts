import { lookUp } from "./cache.ts";
import type { Installed, InstallRequest } from "./request.ts";
import { checkDependencies, checkPins } from "./specs.ts";

export { checkDependencies };
export type { Installed, InstallRequest, Pins, Registry } from "./request.ts";

/** How long a choice of versions is reused for specs that come with no pins. */
const FRESH_MS = 24 * 60 * 60 * 1000;

/** The folder that holds these packages, from the cache if it is there. */
export async function install(request: InstallRequest): Promise<Installed> {
  checkDependencies(request.registry, request.specs);
  checkPins(request.registry, request.pinned ?? {});
  const cached = lookUp(request);
  if (cached && (request.pinned || Date.now() - cached.at < FRESH_MS)) return cached.installed;

  const { installAfresh } = await import("./afresh.ts");
  try {
    return await installAfresh(request);
  } catch (error) {
    if (!cached || request.signal?.aborted) throw error;
    request.onProgress?.("Could not look for newer versions; using the installed ones");
    return cached.installed;
  }
}
