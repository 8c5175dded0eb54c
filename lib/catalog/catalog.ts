import { dirname, join } from "node:path";
import { Failure, messageOf, UsageFailure } from "../errors/failure.ts";
import { delay } from "../concurrency/delay.ts";
import { writeAtomic } from "../files/atomic_write.ts";
import { makePrivateFolder } from "../state/folder.ts";
import { withFolderLock, withLock } from "../files/lock.ts";
import { fingerprintOf, fingerprintOfOptional } from "../files/fingerprint.ts";
import { CatalogDocument } from "./document.ts";
import type { Entry } from "./entry.ts";
import type { Project } from "../project/project.ts";
import type { StoredEntry } from "./stored.ts";
import { readTextFile } from "../files/text_file.ts";

export interface Catalog {
  /** Returns the entries in name order, as the same map until they change. Throws if it is broken. */
  read(): ReadonlyMap<string, StoredEntry>;
  /** Keeps every other toolkiln from changing the catalog meanwhile. It is not re-entrant. */
  locked<T>(work: () => T | Promise<T>): Promise<T>;
  /** Adds or replaces all of the entries or none. Call it inside `locked`. */
  put(entries: Entry[]): Promise<void>;
  /** Removes an entry. Call it inside `locked`. */
  delete(name: string): Promise<void>;
}

const MOST_BYTES = 400_000_000;
const LOCK = { timeoutMs: 60_000 };
const ATTEMPTS = 10;
/** An editor that saves in place empties the file first, and gets this long to fill it. */
const SAVE_MS = 200;

class SavedMeanwhile extends Failure {}

export function fileCatalog(project: Project): Catalog {
  const path = project.catalog;
  let fingerprint: string | undefined;
  /** The text that was last read. It is `undefined` for no file, and `null` after a failed read. */
  let text: string | undefined | null = null;
  let document: CatalogDocument | undefined;
  let failure: UsageFailure | undefined;
  /** The entries on which the holder of the lock has based its change. */
  let basis: ReadonlyMap<string, StoredEntry> | undefined;

  function refresh(): void {
    // Only the state folder, where the personal catalog is, is known to keep folders' times.
    const now = project.root ? fingerprintOf(path) : fingerprintOfOptional(path);
    if (now === fingerprint) return;
    const before = text;
    text = null;
    try {
      text = readTextFile(path, MOST_BYTES);
      if (text !== before) {
        document = CatalogDocument.parse(text ?? "", path, document);
        failure = undefined;
      }
    } catch (error) {
      failure = new UsageFailure(
        error instanceof Failure ? error.message : `${path}: ${messageOf(error)}`,
      );
    }
    // A read can fail for a reason that leaves no mark on the file, such as too many open files.
    fingerprint = text === null ? undefined : now;
  }

  function current(): CatalogDocument {
    refresh();
    if (failure) throw failure;
    return document!;
  }

  async function waitOutSave(): Promise<void> {
    refresh();
    for (let waited = 0; (text === "" || failure) && waited < SAVE_MS; waited += 10) {
      await delay(10);
      refresh();
    }
  }

  /** Editors take no lock, so a change is made again on top of whatever one saves meanwhile. */
  async function change(
    names: string[],
    edit: (document: CatalogDocument) => CatalogDocument,
  ): Promise<void> {
    for (let attempt = 1;; attempt++) {
      await waitOutSave();
      if (failure) throw failure;
      const [old, oldText] = [document!, text];
      const touched = basis &&
        names.find((name) => basis!.get(name)?.digest !== old.tools.get(name)?.digest);
      if (touched !== undefined) {
        throw new Failure(
          `"${touched}" was just changed in ${path} by hand, so this change was not saved. ` +
            "Look at the tool as it is now, then try again.",
        );
      }
      const next = edit(old);
      if (next === old) return;
      const nextText = next.text();
      const beforeReplace = (): void => {
        refresh();
        if (text === oldText) return;
        throw new SavedMeanwhile(
          `Another program keeps changing ${path}. Try again when it is done.`,
        );
      };
      const afterReplace = (): void => {
        [fingerprint, text, document, basis] = [undefined, nextText, next, next.tools];
      };
      try {
        await writeAtomic(path, nextText, { beforeReplace, afterReplace });
        return;
      } catch (error) {
        if (!(error instanceof SavedMeanwhile) || attempt === ATTEMPTS) throw error;
      }
    }
  }

  return {
    read: () => current().tools,
    async locked(work) {
      makePrivateFolder(project.state);
      const holding = async () => {
        refresh();
        if (text === "") await waitOutSave();
        basis = failure ? undefined : document!.tools;
        return await work();
      };
      // Servers with different state folders share only the second lock, on the catalog's folder.
      return await withLock(
        join(project.projectState, "catalog.lock"),
        () => withFolderLock(dirname(path), holding, LOCK),
        LOCK,
      );
    },
    put: (entries) =>
      change(entries.map(({ name }) => name), (old) => entries.length > 0 ? old.put(entries) : old),
    delete: (name) => change([name], (old) => old.delete(name)),
  };
}

/** The catalog for `--no-persist`, which touches no file. */
export function memoryCatalog(): Catalog {
  let document = CatalogDocument.parse("", "memory");
  let line: Promise<unknown> = Promise.resolve();
  const change = (edit: () => CatalogDocument): Promise<void> =>
    Promise.resolve().then(() => void (document = edit()));
  return {
    read: () => document.tools,
    locked(work) {
      const turn = line.then(work);
      line = turn.catch(() => {});
      return turn;
    },
    put: (entries) => change(() => document.put(entries)),
    delete: (name) => change(() => document.delete(name)),
  };
}
