import { join } from "node:path";
import { Failure } from "../errors/failure.ts";
import type { Claim } from "./claims.ts";
import { isProtectedName } from "../sandbox/scopes/names.ts";

/** Keeps a huge folder from stalling the server. The search goes level by level. */
const MOST_ENTRIES = 50_000;

/**
 * Refuses write scopes that hold a protected name further down, such as a submodule's `.git`. It is
 * for scopes that are new to a tool: one that clones into its own folder must go on working.
 */
export function refuseNested(claims: Claim[]): void {
  for (const { kind, value, via } of claims) {
    const found = kind === "write" && !via && protectedWithin(value);
    if (!found) continue;
    throw new Failure(
      `The write scope ${JSON.stringify(value)} holds ${found}, which is protected. Name a ` +
        `subfolder that does not hold it, or the files themselves.`,
    );
  }
}

function protectedWithin(scope: string): string | undefined {
  const folders = [scope];
  let left = MOST_ENTRIES;
  for (const folder of folders) {
    try {
      for (const { name, isDirectory } of Deno.readDirSync(folder)) {
        if (isProtectedName(name)) return join(folder, name);
        if (--left === 0) return undefined;
        if (isDirectory) folders.push(join(folder, name));
      }
    } catch { /* It is a file, or is not there yet. */ }
  }
}
