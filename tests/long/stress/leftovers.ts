import { readdirSync } from "node:fs";
import { stateOf } from "../../support/processes.ts";

/** The files of unfinished writes under a folder. */
export function draftsIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => /(\.tmp|\.draft|undo\.json)$/.test(path));
}

/** All that a temp folder holds, but for the one folder in which scratch folders are made. */
export function scratchIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => !/^toolkiln-scratch-\d+$/.test(path));
}

export function commandOf(pid) {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/cmdline`).replaceAll("\0", " ");
  } catch {
    return "";
  }
}

/** The live processes that work in a scratch space or name it, whoever their parent is now. */
export function processesIn({ root }) {
  const worksThere = (pid) => {
    try {
      return Deno.readLinkSync(`/proc/${pid}/cwd`).startsWith(root);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && (worksThere(pid) || commandOf(pid).includes(root)))
    .filter(stateOf).map((pid) => `${pid} ${commandOf(pid).slice(0, 200)}`);
}
