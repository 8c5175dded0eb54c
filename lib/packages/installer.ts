import { join } from "node:path";
import { clip } from "../text/clip.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import { programPath } from "../sandbox/programs.ts";
import { writeAtomic } from "../files/atomic_write.ts";
import { makePrivateFolder } from "../state/folder.ts";
import { type Choice, pathOf, rootOf } from "./cache.ts";
import { findNpmObstacle, installFromNpm } from "./npm/install.ts";
import { publish } from "./publish.ts";
import { findPypiObstacle } from "./pypi/find_obstacle.ts";
import { installFromPypi } from "./pypi/install.ts";
import { redact } from "./redact.ts";
import type { Installation, Installed, InstallRequest } from "./request.ts";
import { shareFiles } from "./share_files.ts";
import { checkPins } from "./specs.ts";

const INSTALLERS = {
  npm: { install: installFromNpm, findObstacle: findNpmObstacle },
  pypi: { install: installFromPypi, findObstacle: findPypiObstacle },
};
const ABANDONED_MS = 6 * 60 * 60 * 1000;
const REASON_BYTES = 3_000;

/**
 * Installs into a temporary folder, and then renames that into place. This needs no lock: a killed
 * install is never seen, and if two finish with the same versions, the first is kept.
 */
export async function runInstaller(request: InstallRequest): Promise<Installed> {
  const { registry, specs, signal } = request;
  try {
    signal?.throwIfAborted();
    await using installation = await beginInstallation(request);
    request.onProgress?.(`Installing ${specs.join(", ")}`);
    const chosen = await INSTALLERS[registry].install(installation);
    const pinned = Object.fromEntries(Object.keys(chosen).sort().map((key) => [key, chosen[key]]));
    // Names and versions come from the registry, and are about to be written to the catalog.
    checkPins(registry, pinned);

    await shareFiles(installation.target, join(rootOf(request), "files"));
    const folder = pathOf(request, pinned);
    await publish(installation.target, folder);
    const choice: Choice = { pinned, at: Date.now() };
    for (const asked of [pinned, request.pinned]) {
      await writeAtomic(`${pathOf(request, asked)}.json`, JSON.stringify(choice));
    }
    return { folder, pinned };
  } catch (error) {
    signal?.throwIfAborted();
    throw cannotInstall(specs, messageOf(error));
  }
}

/** Throws if the registry's lists show that the install would fail. No answer is no objection. */
export async function consultRegistry(request: InstallRequest): Promise<void> {
  await using installation = await beginInstallation({ ...request, onProgress: undefined });
  const obstacle = await INSTALLERS[request.registry].findObstacle(installation).catch(() => {});
  if (obstacle) throw cannotInstall(request.specs, obstacle);
}

function cannotInstall(specs: string[], cause: string): Failure {
  const reason = clip(redact(cause), REASON_BYTES);
  return new Failure(`Could not install ${specs.join(", ")}. ${reason}`, { code: "unavailable" });
}

/** Makes the folders of an install. Disposing of it removes them. */
async function beginInstallation(request: InstallRequest): Promise<Installation & AsyncDisposable> {
  const root = rootOf(request);
  const workRoot = join(root, "work");
  await makePrivateFolder(workRoot);
  await removeAbandoned(workRoot);
  const work = await Deno.makeTempDir({ dir: workRoot });
  const target = join(work, "target");
  await Deno.mkdir(target);
  return {
    ...request,
    pinned: request.pinned ?? {},
    env: request.env ?? { ...Deno.env.toObject(), PATH: programPath(request.project) },
    onProgress: (message) => request.onProgress?.(redact(message)),
    work,
    target,
    cache: join(root, "downloads"),
    [Symbol.asyncDispose]: () => remove(work),
  };
}

/** Clears away what killed servers left. */
async function removeAbandoned(workRoot: string): Promise<void> {
  for await (const { name } of Deno.readDir(workRoot)) {
    const changed = (await Deno.stat(join(workRoot, name)).catch(() => undefined))?.mtime;
    if (changed && Date.now() - changed.getTime() > ABANDONED_MS) {
      await remove(join(workRoot, name));
    }
  }
}

/** What cannot be removed now is tried again by a later install. */
function remove(folder: string): Promise<void> {
  return Deno.remove(folder, { recursive: true }).catch(() => {});
}
