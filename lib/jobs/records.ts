import { join } from "node:path";
import { makePrivateFolder } from "../state/folder.ts";
import { isId } from "./ids.ts";

const KEPT_MS = 7 * 24 * 3_600_000;
const FINISHED = "finished";

/** `interrupted`: its server ended first. `running`: it belongs to a server that still lives. */
export type RecordedState = "running" | "finished" | "interrupted";

/**
 * A small file for each job, from which another server can tell what became of it. The job's server
 * holds a lock on the file while the job runs, which the kernel releases however that server ends.
 * A job does not depend on its record, so a state folder that cannot be written fails nothing.
 */
export class JobRecords {
  readonly #folder: string;
  #pruned = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Returns the function that records how the job ended. */
  open(id: string): (ending: "finished" | "interrupted") => void {
    const file = ignoreError(() => {
      makePrivateFolder(this.#folder);
      const file = Deno.openSync(join(this.#folder, id), { createNew: true, write: true });
      file.tryLockSync(true);
      return file;
    });
    if (!this.#pruned) ignoreError(() => this.#prune());
    return (ending) => {
      if (ending === FINISHED) ignoreError(() => file?.writeSync(new TextEncoder().encode(ending)));
      file?.close();
    };
  }

  stateOf(id: string): RecordedState | undefined {
    if (!isId("job", id)) return undefined;
    return ignoreError(() => {
      using file = Deno.openSync(join(this.#folder, id));
      if (file.statSync().size > 0) return "finished";
      return file.tryLockSync(false) ? "interrupted" : "running";
    });
  }

  #prune(): void {
    this.#pruned = true;
    for (const { name } of Deno.readDirSync(this.#folder)) {
      const path = join(this.#folder, name);
      if (Date.now() - Number(Deno.statSync(path).mtime) > KEPT_MS) Deno.removeSync(path);
    }
  }
}

function ignoreError<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
