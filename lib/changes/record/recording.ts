import { makePacer } from "../../concurrency/pace.ts";
import { LIMITS } from "../../product/limits.ts";
import { openToRead, readAt } from "../../sandbox/linux/kernel/file_content.ts";
import { syscall } from "../../sandbox/linux/kernel/libc.ts";
import { AT_FDCWD, AT_SYMLINK_FOLLOW, SYS } from "../../sandbox/linux/kernel/numbers.ts";
import { withFileLock } from "../../sandbox/linux/scopes/lock.ts";
import type { CallFolder } from "./call_folder.ts";
import type { Extent, Saved } from "./change_set.ts";
import {
  DIGEST_BYTES,
  digestOf,
  type Entry,
  readFullState,
  readState,
  type State,
} from "./state.ts";

/**
 * New content is kept for diffs only while it is this small, and the call has stored this little.
 */
const [COPY_BYTES, ALL_COPIES_BYTES] = [1024 * 1024, 32 * 1024 * 1024];
const [FIRST_CHECK_MS, SLOWEST_CHECK_MS] = [20, 1_000];

/** For each path that a running call is changing, that call's recording. */
const owners = new Map<string, Recording>();

/**
 * Writes one running call's log. Before a path first changes, it notes what is there, and saves any
 * content that would be lost. As soon as the tool has closed the file, it notes what the tool left:
 * the path is then *settled*, and any later change to it is known to be someone else's.
 */
export class Recording {
  readonly folder: CallFolder;
  readonly #listOpenFiles: () => string[];
  readonly #unsettled = new Set<string>();
  /** The settled paths of each file that has several names, by its id. */
  readonly #settledNames = new Map<string, Set<string>>();
  /** The ids of files that someone else edited during the call, under whatever name they get. */
  readonly #editedByOthers = new Set<string>();
  #timer?: ReturnType<typeof setTimeout>;
  #checkMs = FIRST_CHECK_MS;

  constructor(folder: CallFolder, listOpenFiles: () => string[]) {
    this.folder = folder;
    this.#listOpenFiles = listOpenFiles;
  }

  /** The caller holds the file lock. */
  async beforeChange(path: string, { losesContent }: { losesContent: boolean }): Promise<void> {
    const { folder, folder: { changes } } = this;
    const isNew = !changes.paths.has(path);
    if (isNew && changes.paths.size >= LIMITS.changedPaths) {
      if (!changes.overflowed) folder.append({ type: "overflow" });
      return;
    }
    const state = readState(path);
    if (isNew) folder.append({ type: "before", path, state });
    else this.#reopen(path, state);
    if (state?.kind !== "folder") this.#takeOver(path);
    this.#unsettled.add(path);
    if (state) {
      for (const name of this.#settledNames.get(state.id) ?? []) this.#reopen(name, state);
    }
    if (losesContent && state && changes.originals.has(state.id) && !changes.saved.has(state.id)) {
      folder.append({ type: "saved", id: state.id, saved: await this.#save(path, state) });
    }
    if (!this.#timer || this.#checkMs > FIRST_CHECK_MS) this.#scheduleCheck(FIRST_CHECK_MS);
  }

  /** Settles every path. The tool has stopped, or what it does next belongs to another call. */
  finish(): Promise<void> {
    return withFileLock(async () => {
      clearTimeout(this.#timer);
      this.folder.keepAliveFor(0);
      try {
        await this.#settleAllExcept(new Set());
        for (const [id, saved] of this.folder.changes.saved) {
          const left = saved.link && readFullState(`${this.folder.path}/${saved.link}`);
          if (left) this.folder.append({ type: "saved", id, saved: { ...saved, left } });
        }
      } finally {
        for (const path of this.#unsettled) if (owners.get(path) === this) owners.delete(path);
        this.#unsettled.clear();
      }
    });
  }

  async #save(path: string, { size, links }: Entry): Promise<Saved> {
    const { folder } = this;
    if (folder.contentBytes + size > LIMITS.savedBytes) return {};
    using file = openToRead(path);
    const content = size <= DIGEST_BYTES ? readAt(file.number, 0, size) : undefined;
    const extent = content ? folder.store(content) : await folder.storeFile(file.number, size);
    const link = `link-${folder.changes.saved.size}`;
    // This fails if the journal is on another file system. The file then comes back as a copy.
    const isLinked = links > 1 &&
      syscall(
          SYS.linkat,
          AT_FDCWD,
          file.path,
          AT_FDCWD,
          `${folder.path}/${link}`,
          AT_SYMLINK_FOLLOW,
        ) === 0;
    return { extent, digest: content && digestOf(content), link: isLinked ? link : undefined };
  }

  /**
   * The tool is back at a path. If the path has changed since it was settled, someone else did
   * that.
   */
  #reopen(path: string, state: State): void {
    const { after } = this.folder.changes.paths.get(path)!;
    if (after === undefined) return;
    if (fingerprintOf(after) !== fingerprintOf(state)) {
      this.folder.append({ type: "contested", path });
      if (state?.kind === "file") this.#editedByOthers.add(state.id);
    }
    this.folder.append({ type: "again", path });
    if (after) this.#settledNames.get(after.id)?.delete(path);
    this.#unsettled.add(path);
  }

  /**
   * Keeps two calls that change one path apart, or marks the path in both if that is impossible.
   */
  #takeOver(path: string): void {
    const owner = owners.get(path);
    if (owner && owner !== this) {
      if (!owner.#listOpenFiles().includes(path)) owner.#settle(path);
      else for (const { folder } of [owner, this]) folder.append({ type: "contested", path });
    }
    owners.set(path, this);
  }

  #scheduleCheck(ms: number): void {
    clearTimeout(this.#timer);
    this.#checkMs = ms;
    this.#timer = setTimeout(() => withFileLock(() => this.#check()).catch(() => {}), ms);
  }

  async #check(): Promise<void> {
    this.#timer = undefined;
    if (this.#unsettled.size === 0) return;
    await this.#settleAllExcept(new Set(this.#listOpenFiles().map((at) => readState(at)?.id)));
    if (this.#unsettled.size === 0) return;
    this.#scheduleCheck(Math.min(2 * this.#checkMs, SLOWEST_CHECK_MS));
    // If the server is killed, changes to the open files count as the call's only until then.
    this.folder.keepAliveFor(this.#checkMs);
  }

  async #settleAllExcept(openIds: Set<string | undefined>): Promise<void> {
    const pace = makePacer();
    for (const path of this.#unsettled) {
      const id = openIds.size > 0 && readState(path)?.id;
      if (!id || !openIds.has(id)) this.#settle(path);
      await pace();
    }
  }

  #settle(path: string): void {
    const { folder } = this;
    let copy: Extent | undefined;
    const state = readState(path, (content) => {
      const isWanted = content.length <= COPY_BYTES && folder.contentBytes < ALL_COPIES_BYTES;
      if (isWanted && !content.includes(0)) copy = folder.store(content);
    });
    if (state && this.#editedByOthers.has(state.id)) folder.append({ type: "contested", path });
    folder.append({ type: "after", path, state, copy });
    if (state?.kind === "file" && state.links > 1) {
      this.#settledNames.getOrInsert(state.id, new Set()).add(path);
    }
    this.#unsettled.delete(path);
    if (owners.get(path) === this) owners.delete(path);
  }
}

/**
 * A folder's size and time change with what is in it, which says nothing about the folder itself.
 */
function fingerprintOf(state: State): string {
  if (!state) return "";
  const { kind, id, mode, size, modified } = state;
  return kind === "folder" ? `${mode}` : `${id} ${mode} ${size} ${modified}`;
}
