import { join } from "node:path";
import { clip } from "../text/clip.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import { programPath } from "../sandbox/programs.ts";
import { writeAtomic } from "../files/atomic_write.ts";
import { makePrivateFolder } from "../state/folder.ts";
import { type Choice, pathOf, rootOf } from "./cache.ts";
import { installFromNpm } from "./npm/install.ts";
import { publish } from "./publish.ts";
import { installFromPypi } from "./pypi/install.ts";
import { redact } from "./redact.ts";
import type { Installed, InstallRequest } from "./request.ts";
import { shareFiles } from "./share_files.ts";
import { checkPins } from "./specs.ts";

const INSTALLERS = { npm: installFromNpm, pypi: installFromPypi };
const ABANDONED_MS = 6 * 60 * 60 * 1000;
const REASON_BYTES = 3_000;

/**
 * Installs into a temporary folder, and then renames that into place. This needs no lock: a killed
 * install is never seen, and if two finish with the same versions, the first is kept.
 */
export async function runInstaller(request: InstallRequest): Promise<Installed> {
  const { registry, specs, signal } = request;
  const root = rootOf(request);
  const workRoot = join(root, "work");
  let work: string | undefined;
  try {
    signal?.throwIfAborted();
    await makePrivateFolder(workRoot);
    await removeAbandoned(workRoot);
    work = await Deno.makeTempDir({ dir: workRoot });
    const target = join(work, "target");
    await Deno.mkdir(target);

    request.onProgress?.(`Installing ${specs.join(", ")}`);
    const chosen = await INSTALLERS[registry]({
      ...request,
      pinned: request.pinned ?? {},
      env: request.env ?? { ...Deno.env.toObject(), PATH: programPath(request.project) },
      onProgress: (message) => request.onProgress?.(redact(message)),
      work,
      target,
      cache: join(root, "downloads"),
    });
    const pinned = Object.fromEntries(Object.keys(chosen).sort().map((key) => [key, chosen[key]]));
    // Names and versions come from the registry, and are about to be written to the catalog.
    checkPins(registry, pinned);

    await shareFiles(target, join(root, "files"));
    const folder = pathOf(request, pinned);
    await publish(target, folder);
    const choice: Choice = { pinned, at: Date.now() };
    for (const asked of [pinned, request.pinned]) {
      await writeAtomic(`${pathOf(request, asked)}.json`, JSON.stringify(choice));
    }
    return { folder, pinned };
  } catch (error) {
    signal?.throwIfAborted();
    const reason = clip(redact(messageOf(error)), REASON_BYTES);
    const message = `Could not install ${specs.join(", ")}. ${reason}`;
    throw new Failure(message, { code: "unavailable" });
  } finally {
    if (work) await remove(work);
  }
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
