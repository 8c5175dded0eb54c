import { lookUp } from "./cache.ts";
import type { Installed, InstallRequest } from "./request.ts";
import { checkDependencies, checkPins } from "./specs.ts";

export { checkDependencies };
export type { Installed, InstallRequest, Pins, Registry } from "./request.ts";

/** How long a choice of versions is reused for specs that come with no pins. */
const FRESH_MS = 24 * 60 * 60 * 1000;
/** How long newer versions are then waited for, as the network may be down without saying so. */
const REFRESH_MS = 20_000;
/** How long a prompt waits for the registry to say whether it has the packages. */
const CHECK_MS = 15_000;

/** Returns a folder that holds these packages, and installs them unless they are cached. */
export async function install(request: InstallRequest): Promise<Installed> {
  checkDependencies(request.registry, request.specs);
  checkPins(request.registry, request.pinned ?? {});
  const cached = lookUp(request);
  if (cached && (request.pinned || Date.now() - cached.at < FRESH_MS)) return cached.installed;

  const { runInstaller } = await import("./installer.ts");
  if (!cached) return await runInstaller(request);
  try {
    return await runInstaller(withTimeout(request, REFRESH_MS));
  } catch {
    request.signal?.throwIfAborted();
    request.onProgress?.("Could not get newer versions; using the installed ones");
    return cached.installed;
  }
}

/**
 * Refuses packages that are sure not to install, so that the user is not asked about them. It reads
 * only the registry's lists, and downloads and runs nothing of any package.
 */
export async function checkInstallable(request: InstallRequest): Promise<void> {
  checkDependencies(request.registry, request.specs);
  checkPins(request.registry, request.pinned ?? {});
  if (lookUp(request)) return;
  const { consultRegistry } = await import("./installer.ts");
  await consultRegistry(withTimeout(request, CHECK_MS));
}

function withTimeout(request: InstallRequest, ms: number): InstallRequest {
  const signals = [AbortSignal.timeout(ms), ...request.signal ? [request.signal] : []];
  return { ...request, signal: AbortSignal.any(signals) };
}
