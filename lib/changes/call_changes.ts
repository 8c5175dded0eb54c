import { basename } from "node:path";
import { messageOf } from "../errors/failure.ts";
import type { FileReport } from "../sandbox/sandbox.ts";
import type { Journal } from "./journal.ts";
import type { Writer } from "./record/change_set.ts";
import { displayPath, groupPaths } from "./record/describe.ts";
import { Recording } from "./record/recording.ts";
import { readFullState } from "./record/state.ts";
import { type ChangeSummary, shortenLists } from "./summary.ts";

/** One worker's part in a call. */
export interface Participant {
  beforeChange(path: string, effect: { losesContent: boolean }): Promise<void>;
  leave(report?: FileReport): void;
}

/**
 * The changes of one outermost call, which include those of the tools that it calls. It writes
 * nothing to the journal until the first change.
 */
export class CallChanges {
  /** Why a change had to be refused, if the journal could not take it. */
  failure?: string;
  readonly #journal: Journal;
  readonly #tool: string;
  readonly #present = new Map<() => Set<string>, Promise<void>>();
  readonly #reports: FileReport[] = [];
  #recording?: Recording;

  constructor(journal: Journal, tool: string) {
    this.#journal = journal;
    this.#tool = tool;
  }

  join(writer: Writer, listOpenFiles: () => Set<string>): Participant {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#present.set(listOpenFiles, promise);
    let isLogged = false;
    return {
      beforeChange: async (path, effect) => {
        try {
          const recording = this.#recording ??= new Recording(
            this.#journal.createFolder(this.#tool),
            () => [...this.#present.keys()].flatMap((list) => [...list()]),
          );
          if (!isLogged) recording.folder.append({ type: "writer", writer });
          isLogged = true;
          await recording.beforeChange(path, effect);
        } catch (error) {
          this.failure = `${path} was left as it is, because its old version could not be kept ` +
            `in ${this.#journal.folder}: ${messageOf(error)}.`;
          throw error;
        }
      },
      leave: (report) => {
        if (report) this.#reports.push(report);
        this.#present.delete(listOpenFiles);
        resolve();
      },
    };
  }

  /** Waits for every worker to leave, and closes the log. Returns nothing if nothing changed. */
  async finish(): Promise<ChangeSummary | undefined> {
    await Promise.all(this.#present.values());
    if (!this.#recording) return undefined;
    const { root } = this.#journal;
    using folder = this.#recording.folder;
    const { changes } = folder;
    try {
      await this.#recording.finish();
      this.#journal.closeFolder(folder);
    } catch {
      // The disk is full. The log is completed later, as after a kill, but the reply is due now.
      for (const change of changes.paths.values()) change.after ??= readFullState(change.path);
    }
    const changed = changes.list();
    if (changed.length === 0 && !changes.overflowed) return undefined;
    const listed = (name: string, paths: string[]): object =>
      paths.length > 0 ? { [name]: paths.map((path) => displayPath(path, root)) } : {};
    const tooLarge = changed.filter((change) => changes.isTooLarge(change));
    return shortenLists({
      id: basename(folder.path),
      ...groupPaths(changed, changes, root),
      ...listed("protected", this.#reports.flatMap(({ unpacked }) => unpacked)),
      ...listed("disabled", this.#reports.flatMap(({ disabled }) => disabled)),
      ...listed("not_undoable", tooLarge.map(({ path }) => path)),
      ...(changes.overflowed || tooLarge.length > 0) &&
        {
          warning: "The change was too large to keep in full, so undo can restore only part of it.",
        },
    });
  }
}
