import { close, open } from "../kernel/descriptors.ts";
import {
  type At,
  byPath,
  openWithoutLinks,
  pathOfDescriptor,
  readLinkAt,
  statusAt,
} from "../kernel/files.ts";
import { check, Errno } from "../kernel/libc.ts";
import { AT_FDCWD, ERROR, O_DIRECTORY, O_PATH } from "../kernel/numbers.ts";
import type { ProcessTracker } from "../processes/tracker.ts";
import type { Notification } from "./notification.ts";

const MAX_LINKS = 40;
const DELETED = " (deleted)";
const FOLDER = O_PATH | O_DIRECTORY;

/**
 * Where a tool's path leads. Its folder is held open, so a call made on `folder` and `name` without
 * following symlinks reaches `path`, whatever the tool renames or relinks meanwhile. Nothing needs
 * to exist at `name`.
 */
export interface Location extends At, Disposable {
  /** It is absolute and has no symlink before its last name. A pipe has a description instead. */
  path: string;
  /** The symlinks that stood in the place of the last name, and were followed. */
  aliases: string[];
  /** The tool's path ended in a slash. */
  mustBeFolder: boolean;
  /** The tool still has the file open, but it is no longer at `path`. */
  deleted: boolean;
}

export interface PathArgument {
  path: string;
  /**
   * The tool's descriptor at which a relative path starts. The default is its working directory.
   */
  from?: number;
  /** Whether a symlink in the last place is followed. */
  follow: boolean;
}

/**
 * Copies the path at one position of a call's arguments, which may start at a folder at another.
 */
export function pathAt(call: Notification, index: number, folderIndex?: number): PathArgument {
  const from = folderIndex === undefined ? AT_FDCWD : call.int(folderIndex);
  return { path: call.path(index), from, follow: false };
}

/** A folder on the way does not exist. `rest` holds the names that were to follow it. */
export class MissingFolder extends Errno {
  constructor(readonly path: string, readonly rest: string[]) {
    super(ERROR.ENOENT);
  }
}

/**
 * Resolves a path as the kernel would for the calling thread. The server cannot leave that to the
 * kernel, for which /proc/self, and so /dev/stdout or /dev/fd, would mean the server itself.
 */
export function resolvePath(
  call: Notification,
  { path, from = AT_FDCWD, follow }: PathArgument,
  processes: ProcessTracker,
): Location {
  if (path === "") throw new Errno(ERROR.ENOENT);
  const aliases: string[] = [];
  let folder = path.startsWith("/") ? check(open("/", FOLDER)) : openOwn(call, from, FOLDER);
  let names = split(path);
  let mustBeFolder = path.endsWith("/");
  const enter = (next: number): void => {
    close(folder);
    folder = next;
  };
  try {
    for (let links = 0;;) {
      // Most paths have no symlink in their folders, and one call then does the whole walk.
      for (let count = names.length - 1; names.length > 1; count = 1) {
        const next = openWithoutLinks({ folder, name: names.slice(0, count).join("/") }, FOLDER);
        if (next >= 0) {
          enter(next);
          names = names.slice(count);
        } else if (count > 1) continue;
        else if (next === -ERROR.ELOOP) break;
        else if (next !== -ERROR.ENOENT) throw new Errno(-next);
        else throw new MissingFolder(childPath(folder, names[0]), names.slice(1));
      }
      const [name, ...rest] = names;
      const here = childPath(folder, name);
      const isLast = rest.length === 0;
      const link = isLast && !follow ? undefined : readLinkAt({ folder, name });
      if (link === undefined && isLast) {
        return locate({ folder, name }, here, { aliases, mustBeFolder });
      }
      if (link === undefined || ++links > MAX_LINKS) throw new Errno(ERROR.ELOOP);

      const owner = /^\/proc\/(\d+)\//.exec(here)?.[1];
      if (owner && !processes.has(Number(owner))) throw new Errno(ERROR.EACCES);
      if (owner && isLast && (!link.startsWith("/") || link.endsWith(DELETED))) {
        // This is a pipe or a deleted file, to which only the kernel can follow the link.
        enter(check(open(name, O_PATH, folder)));
        return locateOpenFile(folder);
      }
      if (isLast) aliases.push(here);
      mustBeFolder ||= isLast && link.endsWith("/");
      if (link.startsWith("/")) enter(check(open("/", FOLDER)));
      names = [...split(ownProcLink(call, here) ?? link, isLast), ...rest];
    }
  } catch (error) {
    close(folder);
    throw error;
  }
}

/** Locates the file that the tool has open as `descriptor`. The location's name is empty. */
export function resolveDescriptor(call: Notification, descriptor: number): Location {
  const file = openOwn(call, descriptor, O_PATH);
  try {
    return locateOpenFile(file);
  } catch (error) {
    close(file);
    throw error;
  }
}

/** The link under /proc for one of the calling thread's descriptors, or its working directory. */
export function procLinkOf({ thread }: Notification, descriptor: number): string {
  return descriptor === AT_FDCWD ? `/proc/${thread}/cwd` : `/proc/${thread}/fd/${descriptor}`;
}

function openOwn(call: Notification, descriptor: number, flags: number): number {
  const result = open(procLinkOf(call, descriptor), flags);
  return check(result === -ERROR.ENOENT ? -ERROR.EBADF : result);
}

function ownProcLink(call: Notification, link: string): string | undefined {
  if (link === "/proc/self") return call.status("Tgid");
  if (link === "/proc/thread-self") return `${call.status("Tgid")}/task/${call.thread}`;
}

/** The names in a path. In a whole path the last is never "..", so that it can be acted on. */
function split(path: string, isWhole = true): string[] {
  const names = path.split("/").filter(Boolean);
  return isWhole && (names.at(-1) ?? "..") === ".." ? [...names, "."] : names;
}

function childPath(folder: number, name: string): string {
  const parent = pathOfDescriptor(folder);
  return name === "." ? parent : `${parent === "/" ? "" : parent}/${name}`;
}

function locateOpenFile(file: number): Location {
  const at = { folder: file, name: "" };
  const shown = pathOfDescriptor(file);
  // A file's real name may end as the kernel's note does.
  const deleted = shown.endsWith(DELETED) && statusAt(byPath(shown))?.id !== statusAt(at)?.id;
  return locate(at, deleted ? shown.slice(0, -DELETED.length) : shown, { deleted });
}

function locate(at: At, path: string, details: Partial<Location>): Location {
  const { aliases = [], mustBeFolder = false, deleted = false } = details;
  return { ...at, path, aliases, mustBeFolder, deleted, [Symbol.dispose]: () => close(at.folder) };
}
