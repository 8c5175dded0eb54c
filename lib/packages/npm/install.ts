import { rm } from "node:fs/promises";
import { join } from "node:path";
import { INSTALL_RECORD, type InstallRecord } from "../../../runners/javascript/install_record.ts";
import { Failure } from "../../errors/failure.ts";
import { subprogramUrl } from "../../product/installation.ts";
import type { Installation, Pins } from "../request.ts";
import type { ScriptedPackage } from "./list_scripts.ts";
import { holdsAddOn, runScripts } from "./run_scripts.ts";

/** What the installer's thread is sent, and what it sends back. */
export type NpmRequest = Pick<Installation, "specs" | "pinned" | "env" | "target" | "cache"> & {
  /** The specs are resolved, and nothing is downloaded. */
  dryRun: boolean;
};
export type NpmMessage = { progress: string } | NpmOutcome;

/** A failure is `certain` if trying again would not help. */
type NpmOutcome = NpmTree | { failure: string; certain: boolean };

export interface NpmTree {
  pinned: Pins;
  scripted: ScriptedPackage[];
}

export async function installFromNpm(installation: Installation): Promise<Pins> {
  const { target } = installation;
  const outcome = await runArborist(installation, { dryRun: false });
  if ("failure" in outcome) throw new Failure(outcome.failure);
  const { pinned, scripted } = outcome;
  const failedScripts = await runScripts(installation, scripted);
  const record: InstallRecord = { addOns: await holdsAddOn(target), failedScripts };
  // A script may have left a symlink by this name, which must not be written through.
  await rm(join(target, INSTALL_RECORD), { force: true, recursive: true });
  await Deno.writeTextFile(join(target, INSTALL_RECORD), JSON.stringify(record));
  return pinned;
}

/** Says why the install would fail, if the registry's descriptions of the packages show that. */
export async function findNpmObstacle(installation: Installation): Promise<string | undefined> {
  const outcome = await runArborist(installation, { dryRun: true });
  return "failure" in outcome && outcome.certain ? outcome.failure : undefined;
}

/**
 * Runs npm's installer on a thread of its own, which can be stopped at any point, does not hold up
 * other calls, and gives its memory back.
 */
async function runArborist(
  installation: Installation,
  { dryRun }: { dryRun: boolean },
): Promise<NpmOutcome> {
  const { specs, pinned, env, target, cache, signal } = installation;
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<NpmOutcome>();
  const stop = (): void => reject(signal!.reason);
  const worker = new Worker(subprogramUrl("npm-installer"), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<NpmMessage>) => {
    if ("progress" in data) installation.onProgress?.(data.progress);
    else resolve(data);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    reject(new Failure(event.message));
  };
  signal?.addEventListener("abort", stop);
  worker.postMessage({ specs, pinned, env, target, cache, dryRun } satisfies NpmRequest);
  try {
    return await promise;
  } finally {
    signal?.removeEventListener("abort", stop);
    worker.terminate();
  }
}
