import { type Entry, isAlike, type State } from "./state.ts";

/** A run of bytes in a call's `content` file. */
export type Extent = [offset: number, length: number];

/** The old content of one file. Without `extent`, it was too large to keep. */
export interface Saved {
  extent?: Extent;
  digest?: string;
  /** A file with several names is also linked into the journal, so that they can share it again. */
  link?: string;
  /** How the call left that linked file. */
  left?: Entry;
}

/** A tool that took part in a call, with its write scopes. */
export interface Writer {
  tool: string;
  write: string[];
}

/** One line of a call's log. Each line about a change is written before the change is made. */
export type LogRecord =
  | { type: "writer"; writer: Writer }
  | { type: "before"; path: string; state: State }
  | { type: "saved"; id: string; saved: Saved }
  /** The call has finished with the path, for now. `copy` holds its new content, for diffs. */
  | { type: "after"; path: string; state: State; copy?: Extent }
  | { type: "again"; path: string }
  /** Someone else changed the path while the call was still at work on it. */
  | { type: "contested"; path: string }
  /** The call went on to change more paths than a log can hold. */
  | { type: "overflow" };

export interface PathChange {
  path: string;
  before: State;
  /** This is undefined while the call may still be changing the path. */
  after?: State;
  copy?: Extent;
  contested?: boolean;
}

/**
 * All that one call did to the file system, as its log tells it. It holds two states for each path,
 * and no operations. Content is kept by file and not by path, so moving a file copies nothing.
 */
export class ChangeSet {
  readonly writers: Writer[] = [];
  readonly paths = new Map<string, PathChange>();
  /** The files that existed before the call and that it touched, by their ids. */
  readonly originals = new Map<string, Entry>();
  readonly saved = new Map<string, Saved>();
  overflowed = false;

  apply(record: LogRecord): void {
    if (record.type === "writer") this.writers.push(record.writer);
    else if (record.type === "overflow") this.overflowed = true;
    else if (record.type === "saved") {
      this.saved.set(record.id, record.saved);
      this.originals.get(record.id)!.digest = record.saved.digest;
    } else if (record.type === "before") {
      const { path, state } = record;
      // A file that was already changed under another name keeps the state that it had at first.
      const before = state?.kind === "file" ? this.originals.getOrInsert(state.id, state) : state;
      this.paths.set(path, { path, before });
    } else {
      const change = this.paths.get(record.path)!;
      if (record.type === "contested") change.contested = true;
      else if (record.type === "again") change.after = change.copy = undefined;
      else [change.after, change.copy] = [record.state, record.copy];
    }
  }

  /** The paths that ended up different from how they began, parents before their children. */
  list(): PathChange[] {
    return [...this.paths.values()].filter((change) => this.#differs(change))
      .sort((a, b) => a.path < b.path ? -1 : 1);
  }

  isTooLarge({ before }: PathChange): boolean {
    const saved = before && this.saved.get(before.id);
    return Boolean(saved && !saved.extent);
  }

  #differs({ before, after = null }: PathChange): boolean {
    if (before?.kind !== "file" || after?.kind !== "file") return !isAlike(before, after);
    if (before.digest && after.digest) return !isAlike(before, after);
    if (before.id !== after.id || before.mode !== after.mode) return true;
    // A tool can set a file's time back, but not the time at which its inode last changed.
    return this.saved.has(before.id) && before.changed !== after.changed;
  }
}
