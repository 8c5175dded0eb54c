import { basename } from "node:path";
import { makePacer } from "../concurrency/pace.ts";
import { Failure } from "../errors/failure.ts";
import { tryStat } from "../files/stat.ts";
import { LIMITS } from "../product/limits.ts";
import { CallFolder } from "./record/call_folder.ts";
import { type ChangeKind, groupPaths } from "./record/describe.ts";
import { recoverCall } from "./record/recover.ts";

/** One call in the journal. */
export interface RecordedCall {
  id: string;
  tool: string;
  /** When it made its first change. */
  at: string;
  counts: Record<ChangeKind, number>;
  bytes: number;
  /** Its server was killed, or its disk was full, before it ended. */
  interrupted: boolean;
  undone: boolean;
}

/**
 * An ID is the time in base 36 and three random characters, so IDs sort in the order of their
 * calls.
 */
const ID = /^[0-9a-z]{12}$/;
const TIME_DIGITS = 9;
/**
 * Old calls are looked for after this many bytes have been added. Each call counts for a megabyte.
 */
const [PRUNE_AFTER_BYTES, CALL_BYTES] = [64 * 1024 * 1024, 1024 * 1024];

/**
 * A project's record of what calls have changed. Each call has a folder, first under `running` and
 * then under `done`. Several servers may share a journal: a folder under `running` is locked by the
 * server that writes it, so one that is not locked was left by a kill.
 */
export class Journal {
  /** The IDs of the calls that this process made. */
  readonly ownIds = new Set<string>();
  #lastTime = 0;
  #addedBytes = PRUNE_AFTER_BYTES;
  #recovering: Promise<void> = Promise.resolve();
  #pruning: Promise<void> = Promise.resolve();

  /** `root` is the project's folder, to which the paths in replies are relative. */
  constructor(readonly folder: string, readonly root?: string) {}

  createFolder(tool: string): CallFolder {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    const id = this.#lastTime.toString(36).padStart(TIME_DIGITS, "0") +
      crypto.randomUUID().slice(0, 3);
    const path = `${this.folder}/running/${id}`;
    Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
    using cleanUp = new DisposableStack();
    cleanUp.defer(() => Deno.removeSync(path, { recursive: true }));
    const folder = cleanUp.use(new CallFolder(path));
    folder.tryLock();
    // Another process takes a folder with this file for one that is locked or abandoned.
    Deno.writeTextFileSync(`${path}/tool`, tool);
    cleanUp.move();
    this.ownIds.add(id);
    return folder;
  }

  /** Moves a finished call to `done`, or removes it if it changed nothing. */
  closeFolder(folder: CallFolder, { interrupted = false }: { interrupted?: boolean } = {}): void {
    const { path, changes, bytes } = folder;
    const { created, modified, deleted } = groupPaths(changes.list(), changes);
    const counts = { created: created.length, modified: modified.length, deleted: deleted.length };
    if (!Object.values(counts).some(Boolean)) return Deno.removeSync(path, { recursive: true });
    Deno.writeTextFileSync(`${path}/summary.json`, JSON.stringify({ counts, bytes, interrupted }));
    Deno.mkdirSync(`${this.folder}/done`, { recursive: true });
    Deno.renameSync(path, `${this.folder}/done/${basename(path)}`);
    this.#addedBytes += Math.max(bytes, CALL_BYTES);
    if (this.#addedBytes < PRUNE_AFTER_BYTES) return;
    this.#addedBytes = 0;
    this.#pruning = this.#pruning.then(() => this.prune()).catch(() => {});
  }

  /** Lists the calls that have ended, newest first. */
  async list(): Promise<RecordedCall[]> {
    await this.recover();
    const pace = makePacer();
    const calls: RecordedCall[] = [];
    for (const id of this.#listIds("done")) {
      calls.push(...this.#describe(id));
      await pace();
    }
    return calls;
  }

  /** Opens a call, by default the latest that `isWanted`. The caller disposes of the folder. */
  async open(
    id: string | undefined,
    isWanted: (call: RecordedCall) => boolean = () => true,
  ): Promise<{ call: RecordedCall; folder: CallFolder }> {
    await this.recover();
    const call = id === undefined ? (await this.list()).find(isWanted) : this.#describe(id)[0];
    if (!call && this.#listIds("running").includes(id!)) {
      throw new Failure(`The call with the changes "${id}" is still running.`, {
        code: "conflict",
      });
    }
    if (!call) {
      throw new Failure(
        id === undefined
          ? "No changes are recorded for this project."
          : `No changes have the ID ${JSON.stringify(id.slice(0, 100))}. ` +
            `They are kept for ${LIMITS.journalDays} days, while there is room.`,
      );
    }
    using cleanUp = new DisposableStack();
    const folder = cleanUp.use(new CallFolder(`${this.folder}/done/${call.id}`));
    await folder.readLog();
    cleanUp.move();
    return { call, folder };
  }

  markUndone(id: string): void {
    Deno.writeTextFileSync(`${this.folder}/done/${id}/undone`, "");
  }

  async forget(id: string): Promise<void> {
    await Deno.remove(`${this.folder}/done/${id}`, { recursive: true }).catch(() => {});
  }

  /** Completes the calls that killed servers have left. One that fails is tried again next time. */
  recover(): Promise<void> {
    // A second search would take the first one's lock for that of a running call.
    return this.#recovering = this.#recovering.then(() => this.#recoverAll());
  }

  async #recoverAll(): Promise<void> {
    for (const id of this.#listIds("running")) {
      try {
        Deno.statSync(`${this.folder}/running/${id}/tool`);
        using folder = new CallFolder(`${this.folder}/running/${id}`);
        if (!folder.tryLock()) continue;
        await recoverCall(folder);
        this.closeFolder(folder, { interrupted: true });
      } catch { /* Its server has just started or finished it, or the disk is full. */ }
    }
  }

  /** Removes the oldest calls, until the rest are within the limits. */
  async prune(): Promise<void> {
    const oldest = Date.now() - LIMITS.journalDays * 86_400_000;
    let bytes = 0;
    for (const [index, call] of (await this.list()).entries()) {
      bytes += call.bytes;
      const isPast = bytes > LIMITS.journalBytes || index >= LIMITS.journalCalls;
      if (isPast || Date.parse(call.at) < oldest) await this.forget(call.id);
    }
  }

  /** Waits for the work that runs in the background. */
  settled(): Promise<void> {
    return this.#pruning;
  }

  #listIds(state: "running" | "done"): string[] {
    try {
      const names = [...Deno.readDirSync(`${this.folder}/${state}`)].map(({ name }) => name);
      return names.filter((name) => ID.test(name)).sort().reverse();
    } catch {
      return [];
    }
  }

  #describe(id: string): RecordedCall[] {
    if (!ID.test(id)) return [];
    const path = `${this.folder}/done/${id}`;
    try {
      return [{
        id,
        tool: Deno.readTextFileSync(`${path}/tool`),
        at: new Date(parseInt(id.slice(0, TIME_DIGITS), 36)).toISOString(),
        ...JSON.parse(Deno.readTextFileSync(`${path}/summary.json`)),
        undone: tryStat(`${path}/undone`) !== undefined,
      }];
    } catch {
      return [];
    }
  }
}
