import type { SandboxStatus } from "./sandbox.ts";

/**
 * Wraps `prove` so that a success is remembered and a failure is not. A proof also fails when its
 * process is killed or the system is short of something, and that must not weaken a server for its
 * lifetime.
 */
export function cacheProof(prove: () => Promise<SandboxStatus>): () => Promise<SandboxStatus> {
  let status: Promise<SandboxStatus> | undefined;
  async function attempt(): Promise<SandboxStatus> {
    let found: SandboxStatus | undefined;
    try {
      found = await prove();
      return found = found.enforced ? found : await prove();
    } finally {
      if (!found?.enforced) status = undefined;
    }
  }
  return () => status ??= attempt();
}
