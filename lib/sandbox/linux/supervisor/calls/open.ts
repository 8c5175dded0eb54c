import { parentOf } from "../../../scopes/paths.ts";
import { close } from "../../kernel/descriptors.ts";
import {
  byPath,
  type Descriptor,
  openAt,
  openWithoutLinks,
  readLinkAt,
  statusAt,
} from "../../kernel/files.ts";
import { Errno, syscall } from "../../kernel/libc.ts";
import {
  AT_FDCWD,
  ERROR,
  F_SETFL,
  O_ACCMODE,
  O_CLOEXEC,
  O_CREAT,
  O_DIRECTORY,
  O_EXCL,
  O_NOCTTY,
  O_NOFOLLOW,
  O_NONBLOCK,
  O_PATH,
  O_TMPFILE,
  O_TRUNC,
  O_WRONLY,
  SYS,
} from "../../kernel/numbers.ts";
import { withFileLock } from "../../scopes/lock.ts";
import type { CallFamily, SupervisedTree } from "../family.ts";
import { isPipe, openFifoToWrite, waitForWriter } from "../fifo.ts";
import { modeForNewEntry, resolveNewEntry, undoOwnUmask } from "../new_entry.ts";
import type { Notification } from "../notification.ts";
import { type Location, procLinkOf, resolvePath } from "../resolve.ts";

/** The server must never wait in `open`, nor take a terminal for its own. */
const SAFELY = O_NONBLOCK | O_NOCTTY;
/** This has every flag that `open` knows but O_ASYNC, which would aim signals at the server. */
const KNOWN_FLAGS = 0x5fdfc3;
const CHANGES = O_ACCMODE | O_CREAT | O_TRUNC | O_TMPFILE;

interface Request {
  call: Notification;
  from: number;
  path: string;
  flags: number;
  mode: number;
}

/**
 * Opens files for a tool that has scopes. The supervisor opens every one itself and hands over the
 * descriptor. It never lets the kernel go on, because Landlock allows a whole folder to be read,
 * and a tool could switch the path to a credential file after the check.
 */
export function openCalls(tree: SupervisedTree): CallFamily {
  const open = (call: Notification, from: number, at: number, flags = call.int(at + 1)) => {
    const mode = call.int(call.number === SYS.creat ? 1 : at + 2);
    const request = { call, from, path: call.path(at), flags: flags & KNOWN_FLAGS, mode };
    return flags & CHANGES ? openToChange(request, tree) : openToRead(request, tree);
  };
  return {
    handlers: {
      open: (call) => open(call, AT_FDCWD, 0),
      openat: (call) => open(call, call.int(0), 1),
      creat: (call) => open(call, AT_FDCWD, 0, O_WRONLY | O_CREAT | O_TRUNC),
      async chdir(call) {
        await makeScopeIfMissing({ call, from: AT_FDCWD, path: call.path(0) }, tree);
        // Any folder may be entered, so it does not matter if the path has changed.
        call.continue();
      },
    },
  };
}

function openToRead(request: Request, tree: SupervisedTree): void | Promise<void> {
  const { call, from, path, flags } = request;
  const { files } = tree;
  // A path with no `..` and no symlink is its own real path, which the kernel checks as it opens.
  const whole = path.startsWith("/")
    ? path
    : `${readLinkAt(byPath(procLinkOf(call, from)))}/${path}`;
  const plain = whole.replaceAll("/./", "/");
  if (/^(\/(?!\.\.?(\/|$))[^/]+)+$/.test(plain) && files.mayRead(plain)) {
    const file = openWithoutLinks(byPath(plain), flags | SAFELY);
    if (file >= 0) return handOver(request, file);
    if (file !== -ERROR.ELOOP && !(flags & O_DIRECTORY)) return call.answer(file);
  }
  const openResolved = (): void | Promise<void> => {
    using location = resolvePath(call, { path, from, follow: follows(request) }, tree.processes);
    return openExisting(request, location, tree);
  };
  if (!(flags & O_DIRECTORY)) return openResolved();
  return makeScopeIfMissing(request, tree).then(openResolved);
}

function openExisting(
  request: Request,
  location: Location,
  { files }: SupervisedTree,
): void | Promise<void> {
  const { path, aliases } = location;
  const { guard } = files;
  const draft = files.drafts.get(path);
  if (draft) return reopen(request, draft);
  if (!statusAt(location)) throw new Errno(ERROR.ENOENT);
  // A credential file is often a symlink to a file with a plain name.
  const alias = aliases.find((link) => guard.isInScope(link) && guard.isHidden(link));
  if (alias && !guard.namesExactly(path)) files.refuse("read", alias);
  if (!isAnonymousPipe(location) && !files.mayRead(path)) files.refuse("read", path);
  const flags = request.flags & ~O_CREAT | (location.mustBeFolder ? O_DIRECTORY : 0);
  return handOver(request, openAt(location, flags | SAFELY).number, isAnonymousPipe(location));
}

async function openToChange(request: Request, tree: SupervisedTree): Promise<void> {
  // What may have to wait for the other end of a FIFO comes back in a list, to wait without the
  // lock.
  const [rest] = await withFileLock(() => openWithLock(request, tree));
  await rest;
}

async function openWithLock(
  request: Request,
  tree: SupervisedTree,
): Promise<[void | Promise<void>]> {
  const { call, from, flags } = request;
  const { files } = tree;
  const isExclusive = (flags & (O_CREAT | O_EXCL)) === (O_CREAT | O_EXCL);
  const argument = { path: request.path, from, follow: follows(request) && !isExclusive };
  using location = flags & O_CREAT
    ? await resolveNewEntry(call, argument, tree)
    : resolvePath(call, argument, tree.processes);
  const { path } = location;
  call.confirm();
  if (flags & O_TMPFILE) {
    // Such a file could only be put in a scope by a link that the journal would not see coming.
    if (!files.isPrivate(path)) throw new Errno(ERROR.ENOTSUP);
    const mode = modeForNewEntry(call, request.mode);
    return [handOver(request, openAt(location, flags, mode).number)];
  }
  if (location.mustBeFolder) throw new Errno(ERROR.EISDIR);
  if (flags & O_CREAT) await files.dropImpliedFolder(path);
  const [draft, status] = [files.drafts.get(path), statusAt(location)];
  if (isExclusive && (draft || status)) throw new Errno(ERROR.EEXIST);
  if (draft) return [reopen(request, draft)];
  if (!status && !(flags & O_CREAT)) throw new Errno(ERROR.ENOENT);
  if (status?.kind === "folder") throw new Errno(ERROR.EISDIR);
  if (status && !(flags & (O_ACCMODE | O_TRUNC))) return [openExisting(request, location, tree)];
  if (isAnonymousPipe(location)) {
    return [handOver(request, openAt(location, flags | SAFELY).number, true)];
  }

  const mode = status ? 0 : modeForNewEntry(call, request.mode);
  if (isExclusive && isBesideFileScope(path, tree)) {
    return [reopen(request, files.drafts.create(location, mode))];
  }
  // A file that is made exclusively has a new name each time, so only its folder can be granted.
  if (isExclusive && !files.guard.isInWriteScope(path)) files.authorize(parentOf(path), "edit");
  for (const alias of location.aliases) {
    const isBarred = files.guard.isInWriteScope(alias) && !files.guard.namesExactly(path);
    if (isBarred) files.authorize(alias, "edit");
  }
  // A deleted file that has another name could be changed without a trace in the journal.
  if (location.deleted && status!.links > 0) throw new Errno(ERROR.EACCES);
  files.authorize(path, status ? "edit" : "put");
  if (status?.kind === "fifo" && (flags & (O_ACCMODE | O_NONBLOCK)) === O_WRONLY) {
    const opening = openFifoToWrite(call, openAt(location, O_PATH));
    return [opening.then((file) => handOver(request, file, true))];
  }
  if (!location.deleted) await files.record(path, { losesContent: true });
  const file = openAt(location, flags | SAFELY, mode);
  if (!status) {
    undoOwnUmask(location, mode);
    files.noteArrival(path, { isNew: true, isFolder: false });
  }
  return [handOver(request, file.number)];
}

/** Gives the tool an open file, as it would have got it from the kernel, and closes our copy. */
function handOver({ call, flags }: Request, file: number, isReady = false): void | Promise<void> {
  const send = (): void => {
    syscall(SYS.fcntl, file, F_SETFL, flags);
    call.answerWithDescriptor(file, Boolean(flags & O_CLOEXEC));
  };
  if (!isReady && !(flags & (O_ACCMODE | O_NONBLOCK)) && isPipe(file)) {
    return waitForWriter(call, file).then(send).finally(() => close(file));
  }
  try {
    send();
  } finally {
    close(file);
  }
}

function reopen(request: Request, { number }: Descriptor): void | Promise<void> {
  const flags = request.flags & ~(O_CREAT | O_EXCL);
  return handOver(request, openAt({ folder: number, name: "" }, flags).number);
}

/** A tool that enters or lists a write scope that does not exist takes it for a folder. */
async function makeScopeIfMissing(
  { call, from, path }: Pick<Request, "call" | "from" | "path">,
  tree: SupervisedTree,
): Promise<void> {
  if (tree.files.guard.writeScopes.values().every((scope) => statusAt(byPath(scope)))) return;
  await withFileLock(async () => {
    using _ = await resolveNewEntry(call, { path: `${path}/.`, from, follow: true }, tree);
  });
}

function isBesideFileScope(path: string, { files }: SupervisedTree): boolean {
  return !files.isPrivate(path) && !files.guard.isInWriteScope(path) &&
    files.guard.writeScopes.values().some((scope) =>
      parentOf(scope) === parentOf(path) && statusAt(byPath(scope))?.kind !== "folder"
    );
}

/** This is how /dev/stdout and a shell's `<(…)` resolve. The tool already has the pipe open. */
function isAnonymousPipe({ path }: Location): boolean {
  return path.startsWith("pipe:");
}

function follows({ flags, path }: Request): boolean {
  return !(flags & O_NOFOLLOW) || path.endsWith("/");
}
