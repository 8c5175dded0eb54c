import { tryRealPath, tryStat } from "../../../files/stat.ts";
import type { FileReport, Launch, Listener } from "../../sandbox.ts";
import { isCredentialPath, isProtectedName } from "../../scopes/names.ts";
import { findRoot, nameOf, parentOf, prefixesOf } from "../../scopes/paths.ts";
import { byPath, pinPath, statusAt } from "../kernel/files.ts";
import { check, Errno, syscall } from "../kernel/libc.ts";
import { AT_REMOVEDIR, ERROR, SYS } from "../kernel/numbers.ts";
import { encodePath } from "../kernel/path_bytes.ts";
import type { Rule } from "../launch/landlock.ts";
import type { ProcessTracker } from "../processes/tracker.ts";
import { listFilesOpenToWrite } from "../processes/open_files.ts";
import { isForeignProcess, isVisibleSystemFile } from "../processes/visible_files.ts";
import { disarmRepositories } from "./disarm.ts";
import { Drafts } from "./drafts.ts";
import { type Change, ScopeGuard } from "./guard.ts";
import { withFileLock } from "./lock.ts";

/** This leaves room within PATH_MAX for the names that are looked up beneath a path. */
const MAX_PATH_BYTES = 3800;

/** A file in a read scope needs no supervision: Landlock can grant exactly that file. */
export function needsSupervision({ policy, scratch }: Launch): boolean {
  return policy.write.some((path) => path !== scratch) ||
    policy.read.some((path) => tryStat(path)?.isDirectory);
}

/**
 * One tree's access to files, as the supervisor enforces it. Every path is in one of three zones:
 * a scope, where the guard decides and changes are recorded; a private place such as the scratch
 * folder, where anything goes; or the rest, which can at most be read.
 */
export class ScopedFiles {
  /** Those whose tree is in a call. */
  static readonly #calling = new Set<ScopedFiles>();
  readonly guard: ScopeGuard;
  readonly drafts = new Drafts();
  readonly #launch: Launch;
  readonly #listener: Listener;
  readonly #processes: ProcessTracker;
  readonly #catalog?: string;
  readonly #private: Set<string>;
  readonly #readable: Set<string>;
  readonly #startable: Set<string>;
  readonly #listable: Set<string>;
  /** The folders and the protected names that the current call has made or moved. */
  readonly #arrivals = new Set<string>();
  /** The folders that were made for the tool, on the way to a scope that did not exist. */
  readonly #implied = new Set<string>();
  #report = emptyReport();

  /** `rules` are the tree's Landlock rules, which the supervisor applies in the kernel's place. */
  constructor(
    rules: Rule[],
    tree: { launch: Launch; listener: Listener; processes: ProcessTracker },
  ) {
    const { policy, scratch, recorder, protection } = this.#launch = tree.launch;
    this.#catalog = protection?.().catalog;
    this.#listener = tree.listener;
    this.#processes = tree.processes;
    this.guard = new ScopeGuard(
      { ...policy, write: policy.write.filter((at) => at !== scratch) },
      protection,
    );
    // Where Landlock does the judging, a tool should not pay for resolving the system's paths.
    const isJudge = needsSupervision(tree.launch);
    const pathsOf = (some: Rule[]): Set<string> =>
      new Set(
        some.flatMap(({ path, resolved }) => resolved || !isJudge ? path : tryRealPath(path) ?? []),
      );
    this.#private = pathsOf(rules.filter(({ access }) => access === "write"));
    this.#listable = pathsOf(rules.filter(({ access }) => access === "list"));
    this.#startable = pathsOf(rules.filter(({ access }) => access === "run"));
    this.#readable = pathsOf(rules.filter(({ access }) => access === "read" || access === "write"))
      .union(this.#startable);
    recorder?.attach(() => this.#listOpenFiles());
  }

  get inCall(): boolean {
    return ScopedFiles.#calling.has(this);
  }

  isPrivate(path: string): boolean {
    return findRoot(this.#private, path) !== undefined;
  }

  mayRead(path: string): boolean {
    if (this.guard.isInScope(path)) return !this.guard.isHidden(path);
    return this.isGranted(path) || isVisibleSystemFile(path, this.#processes);
  }

  /** Tells whether a Landlock rule lets the path be read. */
  isGranted(path: string): boolean {
    return findRoot(this.#readable, path) !== undefined || this.#listable.has(path);
  }

  mayStart(path: string): boolean {
    return findRoot(this.#startable, path) !== undefined;
  }

  /** Tells whether listings leave the entry out, so that a search or a formatter passes it by. */
  isUnlisted(path: string): boolean {
    const { guard } = this;
    if (isForeignProcess(path, this.#processes)) return true;
    const isUnlisted = guard.isHidden(path) ||
      guard.gitFolders.size === 0 && path === this.#catalog && guard.isInWriteScope(path);
    if (isUnlisted && isCredentialPath(path)) this.#report.unlisted.add(path);
    return isUnlisted;
  }

  /** Refuses the call, and tells the listener which permission would have allowed it. */
  refuse(permission: "read" | "write", path: string): never {
    this.report(permission, path);
    throw new Errno(ERROR.EACCES);
  }

  report(permission: "read" | "write", path: string): void {
    const dotGit = prefixesOf(path).find((prefix) => nameOf(prefix) === ".git");
    const wantsGit = permission === "write" && dotGit && !this.guard.gitFolders.has(dotGit);
    this.#listener.refused({ permission, value: wantsGit ? dotGit : path });
  }

  /** Throws unless the tool may make this change. */
  authorize(path: string, change: Change): void {
    if (this.isPrivate(change === "edit" ? path : parentOf(path))) return;
    checkLength(path);
    if (this.guard.mayChange(path, change)) return;
    // Programs try to write caches beside their own files, and do without. That is no news.
    if (!this.guard.isInScope(path) && findRoot(this.#readable, path)) {
      throw new Errno(ERROR.EACCES);
    }
    this.refuse("write", path);
  }

  /** Saves what is at a path, which is about to change. Nothing may change if this fails. */
  async record(path: string, options: { losesContent: boolean }): Promise<void> {
    if (!this.isPrivate(path)) await this.#launch.recorder?.beforeChange(path, options);
  }

  /** Notes an entry that the tool has put at a path. `isNew` is false if it came from a scope. */
  noteArrival(path: string, { isNew, isFolder }: { isNew: boolean; isFolder: boolean }): void {
    const isProtected = isProtectedName(nameOf(path));
    if (this.isPrivate(path) || !isFolder && !isProtected && !isCredentialPath(path)) return;
    if (isFolder || isProtected) this.#arrivals.add(path);
    // Between calls nothing counts as the tool's own, because nobody would disarm it.
    const status = statusAt(byPath(path));
    if (status && this.inCall && (isNew || !isFolder)) this.guard.markOwn(status);
  }

  /** Makes a folder that the tool takes for granted: a write scope, or a folder above one. */
  async makeImpliedFolder(path: string): Promise<void> {
    this.authorize(path, "mkdir");
    await this.record(path, { losesContent: false });
    using at = pinPath(path);
    const result = syscall(SYS.mkdirat, at.folder, at.name, 0o777);
    // Another program made it first, so it is not ours to remove.
    if (result === -ERROR.EEXIST) return;
    check(result);
    this.#implied.add(path);
    this.noteArrival(path, { isNew: true, isFolder: true });
  }

  /**
   * Removes an implied folder if it is still empty, so that it is not left behind or in the way.
   */
  async dropImpliedFolder(path: string): Promise<void> {
    if (!this.#implied.delete(path) || statusAt(byPath(path))?.kind !== "folder") return;
    await this.record(path, { losesContent: false });
    using at = pinPath(path);
    syscall(SYS.unlinkat, at.folder, at.name, AT_REMOVEDIR);
  }

  beginCall(): Promise<void> {
    return withFileLock(async () => {
      ScopedFiles.#calling.add(this);
      for (const folder of (this.#launch.policy.writeFolders ?? []).flatMap(prefixesOf)) {
        if (!statusAt(byPath(folder))) await this.makeImpliedFolder(folder);
      }
      // A write through a descriptor from an earlier call never reaches the supervisor.
      if (!this.#launch.keepAlive) return;
      for (const path of this.#listOpenFiles()) await this.record(path, { losesContent: true });
    });
  }

  /** Makes safe what the call has left. It also runs when the tree ends, however that happens. */
  cleanUp(): Promise<void> {
    return withFileLock(async () => {
      ScopedFiles.#calling.delete(this);
      const { unpacked, disabled, discarded } = this.#report;
      const options = { granted: this.guard.gitFolders, recorder: this.#launch.recorder };
      disabled.push(...await disarmRepositories(this.#arrivals, options));
      for (const path of this.#arrivals) {
        try {
          if (isProtectedName(nameOf(path)) && statusAt(byPath(path))) unpacked.push(path);
        } catch {
          // The path is out of reach, and the rest of the clean-up must still happen.
        }
      }
      this.#arrivals.clear();
      this.guard.reset();
      discarded.push(...this.drafts.discardAll());
      for (const path of [...this.#implied].sort().reverse()) {
        // A call that is still running has found the folder there, and may be about to use it.
        const heir = ScopedFiles.#calling.values().find(({ guard }) => guard.leadsToScope(path));
        if (heir && this.#implied.delete(path)) heir.#implied.add(path);
        else await this.dropImpliedFolder(path).catch(() => {});
      }
    });
  }

  async endCall(): Promise<FileReport> {
    await this.cleanUp();
    const report = this.#report;
    this.#report = emptyReport();
    return report;
  }

  #listOpenFiles(): Set<string> {
    const paths = this.#processes.list().flatMap(listFilesOpenToWrite);
    return new Set(paths.filter((path) => this.guard.isInWriteScope(path)));
  }
}

/** A file at such a path must have no second name, through which it could be changed unseen. */
export function mustNotBeLinked(path: string): boolean {
  return isCredentialPath(path) || path.split("/").some(isProtectedName);
}

export function checkLength(path: string): void {
  const isTooLong = path.length * 3 > MAX_PATH_BYTES && encodePath(path).length > MAX_PATH_BYTES;
  if (isTooLong) throw new Errno(ERROR.ENAMETOOLONG);
}

function emptyReport(): FileReport {
  return { unpacked: [], disabled: [], discarded: [], unlisted: new Set() };
}
