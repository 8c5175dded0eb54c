import { Failure } from "../../errors/failure.ts";
import { subprogramUrl } from "../../product/installation.ts";
import type { Job, Pins } from "../request.ts";

export type Order = Pick<Job, "specs" | "pinned" | "env" | "target" | "cache">;
export type Report = { progress: string } | { pinned: Pins } | { failure: string };

/**
 * Runs npm's installer on a thread of its own, which can be stopped at any point, does not hold up
 * other calls, and gives its memory back.
 */
export async function installFromNpm(job: Job): Promise<Pins> {
  const { specs, pinned, env, target, cache, signal } = job;
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<Pins>();
  const stop = (): void => reject(signal!.reason);
  const worker = new Worker(subprogramUrl("npm-installer"), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Report>) => {
    if ("progress" in data) job.onProgress?.(data.progress);
    else if ("pinned" in data) resolve(data.pinned);
    else reject(new Failure(data.failure));
  };
  worker.onerror = (event) => {
    event.preventDefault();
    reject(new Failure(event.message));
  };
  signal?.addEventListener("abort", stop);
  worker.postMessage({ specs, pinned, env, target, cache } satisfies Order);
  try {
    return await promise;
  } finally {
    signal?.removeEventListener("abort", stop);
    worker.terminate();
  }
}
