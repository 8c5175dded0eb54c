import { rm } from "node:fs/promises";
import { join } from "node:path";
import { INSTALL_RECORD, type InstallRecord } from "../../../runners/javascript/install_record.ts";
import { Failure } from "../../errors/failure.ts";
import { subprogramUrl } from "../../product/installation.ts";
import type { Installation, Pins } from "../request.ts";
import type { ScriptedPackage } from "./list_scripts.ts";
import { holdsAddOn, runScripts } from "./run_scripts.ts";

/** What the installer's thread is sent, and what it sends back. */
export type NpmRequest = Pick<Installation, "specs" | "pinned" | "env" | "target" | "cache">;
export type NpmMessage = { progress: string } | NpmTree | { failure: string };

export interface NpmTree {
  pinned: Pins;
  scripted: ScriptedPackage[];
}

export async function installFromNpm(installation: Installation): Promise<Pins> {
  const { target } = installation;
  const { pinned, scripted } = await unpackTree(installation);
  const failedScripts = await runScripts(installation, scripted);
  const record: InstallRecord = { addOns: await holdsAddOn(target), failedScripts };
  // A script may have left a symlink by this name, which must not be written through.
  await rm(join(target, INSTALL_RECORD), { force: true, recursive: true });
  await Deno.writeTextFile(join(target, INSTALL_RECORD), JSON.stringify(record));
  return pinned;
}

/**
 * Runs npm's installer on a thread of its own, which can be stopped at any point, does not hold up
 * other calls, and gives its memory back.
 */
async function unpackTree(installation: Installation): Promise<NpmTree> {
  const { specs, pinned, env, target, cache, signal } = installation;
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<NpmTree>();
  const stop = (): void => reject(signal!.reason);
  const worker = new Worker(subprogramUrl("npm-installer"), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<NpmMessage>) => {
    if ("progress" in data) installation.onProgress?.(data.progress);
    else if ("pinned" in data) resolve(data);
    else reject(new Failure(data.failure));
  };
  worker.onerror = (event) => {
    event.preventDefault();
    reject(new Failure(event.message));
  };
  signal?.addEventListener("abort", stop);
  worker.postMessage({ specs, pinned, env, target, cache } satisfies NpmRequest);
  try {
    return await promise;
  } finally {
    signal?.removeEventListener("abort", stop);
    worker.terminate();
  }
}
