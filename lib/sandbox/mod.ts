import type { Backend } from "./backend.ts";
import { certificates, usersProxyVariables } from "./network_environment.ts";
import { cacheProof } from "./proof.ts";
import type { Launch, Listener, ProcessTree } from "./sandbox.ts";
import { startTree } from "./lifetime/tree.ts";

export { emptyScratch, makeScratch, removeScratch, scratchRoot } from "./scratch.ts";

let chosen: Promise<Backend> | undefined;

/** Tells whether tools are confined here. The first call makes the backend prove it. */
export const sandboxStatus = cacheProof(async () => (await backend()).prove());

/**
 * Starts a process. Where nothing is enforced it starts unconfined, so ask `sandboxStatus` first.
 */
export async function launch(launch: Launch, listener: Listener): Promise<ProcessTree> {
  const confined = !launch.unsandboxed && (await sandboxStatus()).enforced;
  const ready = confined ? launch : withUsersNetwork(launch);
  return await startTree(ready, listener, { backend: await backend(), confined });
}

function withUsersNetwork(launch: Launch): Launch {
  const net = launch.unsandboxed ? ["*"] : launch.policy.net;
  if (net.length === 0) return launch;
  return {
    ...launch,
    env: { ...certificates({ net }).env, ...usersProxyVariables(), ...launch.env },
  };
}

function backend(): Promise<Backend> {
  return chosen ??= choose();
}

async function choose(): Promise<Backend> {
  // Deno loads these on first use, which would add 4 ms to the first launch.
  void [Deno.Command, WritableStream];
  if (Deno.build.os === "darwin") return (await import("./macos/backend.ts")).macosBackend;
  let detail = `toolkiln has no sandbox for ${Deno.build.os}.`;
  if (Deno.build.os === "linux") {
    const { canSpawn, linuxBackend } = await import("./linux/backend.ts");
    if (canSpawn()) return linuxBackend();
    detail =
      "The sandbox needs Linux 5.13 or later, with its system calls allowed by any container.";
  }
  return (await import("./portable/backend.ts")).portableBackend(detail);
}
