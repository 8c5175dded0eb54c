import { Failure } from "../../errors/failure.ts";
import { subprogramUrl } from "../../product/installation.ts";
import type { Installation, Pins } from "../request.ts";

/** What the installer's thread is sent, and what it sends back. */
export type NpmRequest = Pick<Installation, "specs" | "pinned" | "env" | "target" | "cache">;
export type NpmMessage = { progress: string } | { pinned: Pins } | { failure: string };

/**
 * Runs npm's installer on a thread of its own, which can be stopped at any point, does not hold up
 * other calls, and gives its memory back.
 */
export async function installFromNpm(installation: Installation): Promise<Pins> {
  const { specs, pinned, env, target, cache, signal } = installation;
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<Pins>();
  const stop = (): void => reject(signal!.reason);
  const worker = new Worker(subprogramUrl("npm-installer"), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<NpmMessage>) => {
    if ("progress" in data) installation.onProgress?.(data.progress);
    else if ("pinned" in data) resolve(data.pinned);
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
