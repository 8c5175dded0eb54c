import type { CallChanges, Participant } from "../changes/call_changes.ts";
import type { JournalAccess } from "../changes/store.ts";
import type { ChangeRecorder, FileReport } from "../sandbox/sandbox.ts";

/** Gathers what all the workers of one outermost call did to files. */
export interface CallFiles {
  /** The record that the call's workers share. It is undefined once the call has ended. */
  record(journal: JournalAccess): CallChanges | undefined;
  /** A worker with write scopes gives no report if nothing supervised it. */
  addReport(report: FileReport | undefined, worker: { writes: boolean }): void;
}

/**
 * Sends each of a worker's changes to the record of the call that it is running. What it changes
 * between calls, as a kept-alive tool's thread may, gets a record of its own.
 */
export class WorkerRecorder implements ChangeRecorder {
  readonly #journal: JournalAccess;
  #listOpenFiles = (): Set<string> => new Set();
  #participant?: Participant;
  #betweenCalls?: CallChanges;

  constructor(journal: JournalAccess) {
    this.#journal = journal;
  }

  attach(listOpenFiles: () => Set<string>): void {
    this.#listOpenFiles = listOpenFiles;
  }

  beforeChange(path: string, effect: { losesContent: boolean }): Promise<void> {
    const { tool, startRecord } = this.#journal;
    this.#participant ??= this.#join(this.#betweenCalls = startRecord(tool));
    return this.#participant.beforeChange(path, effect);
  }

  async beginCall(files?: CallFiles): Promise<void> {
    while (this.#betweenCalls) await this.flush();
    const record = files?.record(this.#journal);
    this.#participant = record && this.#join(record);
  }

  endCall(report?: FileReport): void {
    if (this.#betweenCalls) return;
    this.#participant?.leave(report);
    this.#participant = undefined;
  }

  /** Closes the record of what was changed between calls, if there is one. */
  async flush(): Promise<void> {
    const record = this.#betweenCalls;
    if (!record) return;
    this.#betweenCalls = undefined;
    this.endCall();
    await record.finish();
  }

  #join(record: CallChanges): Participant {
    const { tool, write } = this.#journal;
    return record.join({ tool, write }, () => this.#listOpenFiles());
  }
}
