import { dirname } from "node:path";
import { tryStat } from "../files/stat.ts";
import type { CallBoundaries, Policy } from "./sandbox.ts";

/**
 * Where no supervisor can make folders on demand, this makes those that a tool's write scopes are
 * known to need before each call, and removes them afterwards if they are still empty.
 */
export function makeFoldersAhead({ write, writeFolders = [] }: Policy): CallBoundaries {
  const made: string[] = [];
  function make(folder: string): void {
    if (tryStat(folder)) return;
    make(dirname(folder));
    Deno.mkdirSync(folder);
    made.unshift(folder);
  }
  return {
    beginCall: () => Promise.try(() => [...write.map(dirname), ...writeFolders].forEach(make)),
    async endCall() {
      for (const folder of made.splice(0)) {
        if (tryStat(folder)?.isDirectory) await Deno.remove(folder).catch(() => {});
      }
      return undefined;
    },
  };
}
