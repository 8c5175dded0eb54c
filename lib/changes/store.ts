import { join } from "node:path";
import { attempt, Failure } from "../errors/failure.ts";
import { tryStat } from "../files/stat.ts";
import { makeScratch, removeScratch } from "../sandbox/scratch.ts";
import { makePrivateFolder } from "../state/folder.ts";
import type { CallChanges } from "./call_changes.ts";
import type { FileDiff } from "./diff.ts";
import type { Journal, RecordedCall } from "./journal.ts";
import type { Writer } from "./record/change_set.ts";
import { isComplete, type UndoReport } from "./summary.ts";
import type { UndoOptions } from "./undo/undo.ts";

/** The journal calls the Linux kernel directly, so no other system may even load it. */
const CAN_RECORD = Deno.build.os === "linux";

/** What a worker needs in order to record its tool's changes. */
export interface JournalAccess extends Writer {
  startRecord(tool: string): CallChanges;
}

/** Opens a project's journal when it is first needed. A server that changes no file never does. */
export class JournalStore {
  readonly #state?: string;
  readonly #root?: string;
  #journal?: Promise<Journal>;
  #temporary?: string;

  /** Without a state folder, the journal is kept in a temporary one until `close`. */
  constructor({ state, root }: { state?: string; root?: string }) {
    this.#state = state;
    this.#root = root;
  }

  open(): Promise<Journal> {
    if (!CAN_RECORD) {
      throw new Failure("Changes are recorded only on Linux.", { code: "unavailable" });
    }
    return this.#journal ??= this.#load();
  }

  /** What a worker needs in order to record its changes, unless it can make none that are seen. */
  async accessFor(writer: Writer): Promise<JournalAccess | undefined> {
    if (!CAN_RECORD || writer.write.length === 0) return undefined;
    const [journal, { CallChanges }] = await Promise.all([
      this.open(),
      import("./call_changes.ts"),
    ]);
    return { ...writer, startRecord: (tool) => new CallChanges(journal, tool) };
  }

  async undo(id: string | undefined, options: UndoOptions): Promise<UndoReport> {
    const journal = await this.open();
    return await (await import("./undo/undo.ts")).undoCall(journal, id, options);
  }

  /**
   * Undoes a call and forgets it. If any of it must stay, it stays listed, and this returns false.
   */
  async rollBack(id: string, protection: UndoOptions["protection"]): Promise<boolean> {
    const report = await this.undo(id, { protection }).catch(() => undefined);
    const isWhole = report !== undefined && isComplete(report);
    if (isWhole) await (await this.open()).forget(id);
    return isWhole;
  }

  async diff(id: string | undefined, show: (diff: FileDiff) => void): Promise<RecordedCall> {
    const journal = await this.open();
    return await (await import("./diff.ts")).diffCall(journal, id, show);
  }

  /** Disarms what killed servers have left, and drops what is too old, if there is a journal. */
  async tidy(): Promise<void> {
    if (this.#state && tryStat(join(this.#state, "changes"))) await (await this.open()).prune();
  }

  async close(): Promise<void> {
    await (await this.#journal)?.settled();
    if (this.#temporary) await removeScratch(this.#temporary);
  }

  async #load(): Promise<Journal> {
    const { Journal } = await import("./journal.ts");
    const folder = this.#makeFolder() ?? (this.#temporary = await makeScratch());
    return new Journal(Deno.realPathSync(folder), this.#root);
  }

  /** Tools also run where the state folder is read-only, as in some containers. */
  #makeFolder(): string | undefined {
    if (this.#state === undefined) return undefined;
    const folder = join(this.#state, "changes");
    const failure = attempt(() => [this.#state!, folder].forEach(makePrivateFolder));
    return failure instanceof Failure ? undefined : folder;
  }
}
