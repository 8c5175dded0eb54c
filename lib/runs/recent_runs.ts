import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { newId } from "../jobs/ids.ts";
import type { Grant } from "./approve.ts";

const MOST = { runs: 200, characters: 32_000_000 };

/** What it takes to make a tool of a run. */
export interface Run {
  entry: Entry;
  /** The names of the arguments that it was given. */
  names: string[];
  grant: Grant;
}

/** The latest runs, which only this server's memory holds. */
export class RecentRuns {
  readonly #runs = new Map<string, Run>();
  #characters = 0;

  /** Returns the run's ID. */
  add(run: Run): string {
    const id = newId("run");
    this.#runs.set(id, run);
    this.#characters += sizeOf(run);
    for (const [oldest, old] of this.#runs) {
      if (this.#runs.size <= MOST.runs && this.#characters <= MOST.characters) break;
      this.#runs.delete(oldest);
      this.#characters -= sizeOf(old);
    }
    return id;
  }

  get(id: unknown): Run {
    const run = typeof id === "string" ? this.#runs.get(id) : undefined;
    if (run) return run;
    throw new Failure(
      `No run has that ID. A server remembers its last ${MOST.runs} runs, until it ends. ` +
        `Send the "source" in place of "from_run".`,
    );
  }
}

function sizeOf({ entry }: Run): number {
  return entry.source?.length ?? 0;
}
