import { isGitData } from "../../../git/data.ts";
import { findGitSettings } from "../../../git/repository.ts";
import { routeOf } from "../../../files/real_path.ts";
import type { Policy, Protection } from "../../sandbox.ts";
import { foldName, isCredentialPath, isProtectedName } from "../../scopes/names.ts";
import { findRoot, nameOf, parentOf, prefixesOf, splitWriteScopes } from "../../scopes/paths.ts";
import { byPath, type FileStatus, listNames, statusAt } from "../kernel/files.ts";
import { isGitFolder, LAYOUT_NAMES } from "./repositories.ts";

/** What a call does to the entry at a path. `put` gives the name to a file, new or moved. */
export type Change = "edit" | "mkdir" | "remove" | "put" | "put_link" | "put_folder";

const SQLITE_COMPANION = /-(journal|wal|shm)$/;
/** On FAT and NTFS, a name such as `GIT~1` can be a second name for `.git`. */
const SHORT_NAME = /~\d/;

/**
 * Decides what a tool's scopes allow. It is given real paths, and looks only at the folders on the
 * way to each, so its cost does not depend on the size of the project.
 *
 * A protected name may be made in a folder that the current call made, because `git clone` and
 * `npm install` unpack such names. The guard calls those folders, and what the call puts under a
 * protected name in them, the call's *own*.
 */
export class ScopeGuard {
  /** The Git folders whose data may be written. */
  readonly gitFolders: Set<string>;
  readonly writeScopes: Set<string>;
  readonly #allScopes: Set<string>;
  readonly #findProtection?: () => Protection;
  #protection?: Protection;
  #programFolders = new Set<string>();
  /** These two hold folded paths: the protected ones, and the folders above them. */
  readonly #protected = new Set<string>();
  readonly #aboveProtected = new Set<string>();
  readonly #searchedForGit = new Set<string>();
  readonly #own = new Set<string>();

  constructor({ read, write }: Pick<Policy, "read" | "write">, findProtection?: () => Protection) {
    const { plain, git } = splitWriteScopes(write);
    this.writeScopes = new Set(plain);
    this.gitFolders = new Set(git);
    this.#allScopes = new Set([...read, ...write, ...git]);
    this.#findProtection = findProtection;
  }

  /** Forgets what the last call made, and what it learned of the repositories on its way. */
  reset(): void {
    this.#own.clear();
    this.#searchedForGit.clear();
  }

  markOwn({ id }: FileStatus): void {
    this.#own.add(id);
  }

  isOwn(path: string): boolean {
    return this.#own.has(statusAt(byPath(path))?.id ?? "");
  }

  isInScope(path: string): boolean {
    return findRoot(this.#allScopes, path) !== undefined || this.#isCompanion(path);
  }

  isInWriteScope(path: string): boolean {
    const root = findRoot(this.writeScopes, path) ?? findRoot(this.gitFolders, path);
    return root !== undefined || this.#isCompanion(path);
  }

  /** Tells whether the path is a write scope that does not exist yet, or a folder above one. */
  leadsToScope(path: string): boolean {
    return [...this.writeScopes].some((scope) => `${scope}/`.startsWith(`${path}/`));
  }

  /** Tells whether a path in a scope is a credential file of the user's that no scope names. */
  isHidden(path: string): boolean {
    if (this.#allScopes.has(path)) return false;
    return this.#isUsersCredential(path) || SHORT_NAME.test(path) && usesShortName(path);
  }

  namesExactly(path: string): boolean {
    return this.#allScopes.has(path);
  }

  mayChange(path: string, change: Change): boolean {
    if (!this.isInWriteScope(path) && !(change === "mkdir" && this.leadsToScope(path))) {
      return false;
    }
    this.#refreshProtection();
    // A scope that became a symlink would stand for another place in the next call.
    if (change === "put_link" && this.leadsToScope(path)) return false;
    if (SHORT_NAME.test(path) && usesShortName(path)) return false;
    if (!this.writeScopes.has(path) && this.#isUsersCredential(path, change)) return false;
    return this.#passesNames(path, change) && !this.#completesRepository(path, change) &&
      this.#passesFixedPaths(path, change);
  }

  /** Tells whether an entry within a folder that is being moved may go along. */
  mayMoveWithFolder(path: string, { kind }: FileStatus): boolean {
    const isSpecial = isProtectedName(nameOf(path)) ||
      (kind === "folder" ? isGitFolder(path) : isCredentialPath(path));
    return !isSpecial || this.isOwn(path);
  }

  /** Checks each folder on the way for a protected name, or for being a repository. */
  #passesNames(path: string, change: Change): boolean {
    const granted = findRoot(this.gitFolders, path);
    const scope = granted ?? findRoot(this.writeScopes, path) ?? path;
    // This is the innermost repository on the way of which only the data may be changed.
    let repository = granted;
    for (const prefix of prefixesOf(path)) {
      if (granted && prefix.length <= granted.length) continue;
      const isNamed = prefix.length > scope.length && isProtectedName(nameOf(prefix));
      const isWorktree = parentOf(prefix) === `${granted}/worktrees`;
      if (!isNamed && !isWorktree && !isGitFolder(prefix)) {
        if (prefix !== path) this.#protectGitSettings(prefix);
      } else if ((!granted || isWorktree) && this.#isOwnOrNewInOwn(prefix)) repository = undefined;
      else if (isWorktree && prefix === path && change === "mkdir") return true;
      // This is a submodule's folder, or a linked worktree's.
      else if (granted && !isNamed) repository = prefix;
      else return false;
    }
    // The user's Git would later write through a symlink, to wherever it leads.
    return !repository || change !== "put_link" && change !== "put_folder" &&
        isGitData(path.slice(repository.length + 1));
  }

  /** Git would read a `config` file beside `HEAD`, `objects` and `refs` in any folder. */
  #completesRepository(path: string, change: Change): boolean {
    const [folder, name] = [parentOf(path), foldName(nameOf(path))];
    return change !== "edit" && change !== "remove" && LAYOUT_NAMES.has(name) &&
      isGitFolder(folder, [name]) && !isGitFolder(folder) && !this.isOwn(folder);
  }

  #passesFixedPaths(path: string, change: Change): boolean {
    const folded = foldName(path);
    const root = findRoot(this.#protected, folded);
    // A granted Git folder is itself protected, and `isGitData` has judged what lies in it.
    const granted = findRoot(this.gitFolders, path);
    if (root && !(granted && root.length <= foldName(granted).length)) return false;
    if (this.#programFolders.has(parentOf(folded))) return false;
    return change === "edit" || change === "mkdir" || !this.#aboveProtected.has(folded);
  }

  #isUsersCredential(path: string, change?: Change): boolean {
    if (!isCredentialPath(path) || change === "mkdir" || change === "put_folder") return false;
    return statusAt(byPath(path))?.kind !== "folder" && !this.#isOwnOrNewInOwn(path);
  }

  #isOwnOrNewInOwn(path: string): boolean {
    return this.#own.has((statusAt(byPath(path)) ?? statusAt(byPath(parentOf(path))))?.id ?? "");
  }

  /** SQLite keeps these beside a database, so a scope on the file covers them. */
  #isCompanion(path: string): boolean {
    const database = path.replace(SQLITE_COMPANION, "");
    return this.writeScopes.has(database) && statusAt(byPath(database))?.kind === "file";
  }

  /** A repository at any depth may keep its hooks, or part of its settings, in its work tree. */
  #protectGitSettings(folder: string): void {
    if (this.#searchedForGit.has(folder)) return;
    const dotGit = statusAt(byPath(`${folder}/.git`));
    if (dotGit && this.#own.has(dotGit.id)) return;
    if (dotGit) {
      this.#protect(
        findGitSettings(folder, { home: this.#protection?.home ?? "/" }).flatMap(routeOf),
      );
    }
    this.#searchedForGit.add(folder);
  }

  #refreshProtection(): void {
    const protection = this.#findProtection?.();
    if (!protection || protection === this.#protection) return;
    this.#protection = protection;
    for (const known of [this.#protected, this.#aboveProtected, this.#searchedForGit]) {
      known.clear();
    }
    this.#protect(protection.paths);
    this.#programFolders = new Set(protection.programFolders.map(foldName));
    for (const folder of this.#programFolders) this.#protectAbove(folder);
  }

  #protect(paths: string[]): void {
    for (const path of paths.map(foldName)) {
      this.#protected.add(path);
      this.#protectAbove(path);
    }
  }

  #protectAbove(folded: string): void {
    for (const folder of prefixesOf(folded)) this.#aboveProtected.add(folder);
  }
}

/** A short name opens a file, but its folder does not list it. */
function usesShortName(path: string): boolean {
  return prefixesOf(path).some((prefix) =>
    /^[^.]{1,6}~\d+(\.[^.]{0,3})?$/.test(nameOf(prefix)) && statusAt(byPath(prefix)) &&
    !listNames(byPath(parentOf(prefix))).some((name) => name === nameOf(prefix))
  );
}
