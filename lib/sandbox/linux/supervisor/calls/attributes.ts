import { isWithin } from "../../../../files/real_path.ts";
import { close, open, readProcLink } from "../../kernel/descriptors.ts";
import { longs, syscall } from "../../kernel/libc.ts";
import { AT_FDCWD, ERROR, O_PATH, SYS } from "../../kernel/numbers.ts";
import { Errno, type Request } from "../notification.ts";

const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_EMPTY_PATH = 0x1000;
const O_NOFOLLOW = Deno.build.arch === "x86_64" ? 0x20000 : 0x8000;
/** No set-user-id or set-group-id bit. */
const MODE_BITS = 0o1777;

/** Which arguments name the file. */
interface Target {
  descriptor?: number;
  path?: number;
  flags?: number;
  onLink?: boolean;
}

/** Makes the change through `handle`, a path that leads to the checked file and no other. */
type Change = (request: Request, handle: string) => number;

const mode = (at: number): Change => (request, handle) =>
  syscall(SYS.fchmodat, AT_FDCWD, handle, request.int(at) & MODE_BITS);

/** Copying tools set the owner that a file has already. Nothing more is allowed. */
const owner = (at: number): Change => (request, handle) => {
  const { uid, gid } = Deno.statSync(handle);
  const same = [uid, gid].every((id, n) => [-1, id! | 0].includes(request.int(at + n)));
  return same ? 0 : -ERROR.EPERM;
};

/** `nanoseconds` is the unit of the fractions, or 0 if the call has none. */
const times = (at: number, nanoseconds: bigint): Change => (request, handle) => {
  if (request.args[at] === 0n) return syscall(SYS.utimensat, AT_FDCWD, handle, 0, 0);
  const [a, b, c, d] = new BigInt64Array(request.bytes(at, nanoseconds ? 32 : 16).buffer);
  const stamps = nanoseconds ? longs(a, b * nanoseconds, c, d * nanoseconds) : longs(a, 0, b, 0);
  return syscall(SYS.utimensat, AT_FDCWD, handle, stamps, 0);
};

const length: Change = (request, handle) => syscall(SYS.truncate, handle, request.args[1]);

const CALLS = new Map<number, [Target, Change]>([
  [SYS.chmod, [{ path: 0 }, mode(1)]],
  [SYS.fchmod, [{ descriptor: 0 }, mode(1)]],
  [SYS.fchmodat, [{ descriptor: 0, path: 1 }, mode(2)]],
  [SYS.fchmodat2, [{ descriptor: 0, path: 1, flags: 3 }, mode(2)]],
  [SYS.chown, [{ path: 0 }, owner(1)]],
  [SYS.lchown, [{ path: 0, onLink: true }, owner(1)]],
  [SYS.fchown, [{ descriptor: 0 }, owner(1)]],
  [SYS.fchownat, [{ descriptor: 0, path: 1, flags: 4 }, owner(2)]],
  [SYS.utime, [{ path: 0 }, times(1, 0n)]],
  [SYS.utimes, [{ path: 0 }, times(1, 1000n)]],
  [SYS.futimesat, [{ descriptor: 0, path: 1 }, times(2, 1000n)]],
  [SYS.utimensat, [{ descriptor: 0, path: 1, flags: 3 }, times(2, 1n)]],
  [SYS.truncate, [{ path: 0 }, length]],
]);

/** Changes a file's mode, owner, times or length for a tool, if the tool may write that file. */
export function changeAttribute(
  request: Request,
  { writable, refused }: { writable: string[]; refused: (path: string) => void },
): number {
  const [target, change] = CALLS.get(request.call)!;
  const file = openTarget(request, target);
  if (file < 0) return file;
  try {
    request.confirm();
    const path = readProcLink(`self/fd/${file}`);
    // A pipe or socket has no path.
    if (!path.startsWith("/")) return -ERROR.EACCES;
    // Scripts touch their log file, which may be this one. Its times mean nothing.
    if (path === "/dev/null" && request.call === SYS.utimensat) return 0;
    if (writable.some((scope) => isWithin(scope, path))) {
      return change(request, `/proc/self/fd/${file}`);
    }
    refused(path);
    return -ERROR.EACCES;
  } finally {
    close(file);
  }
}

function openTarget(request: Request, target: Target): number {
  const descriptor = target.descriptor === undefined ? AT_FDCWD : request.int(target.descriptor);
  const home = `/proc/${request.thread}`;
  const start = descriptor === AT_FDCWD ? `${home}/cwd` : `${home}/fd/${descriptor}`;
  const named = target.path !== undefined && request.args[target.path] !== 0n;
  const path = named ? request.string(target.path!) : undefined;
  const flags = target.flags === undefined ? 0 : request.int(target.flags);
  if (!path || path.length === 1 && flags & AT_EMPTY_PATH) {
    if (target.descriptor === undefined) throw new Errno(ERROR.ENOENT);
    return open(start, O_PATH);
  }
  const how = O_PATH | (target.onLink || flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
  // Programs reach their own descriptors this way, and "self" here would be the server.
  const own = /^\/(?:proc\/self|dev)(\/fd\/\d+)\0$/.exec(new TextDecoder().decode(path));
  if (own) return open(home + own[1], how);
  const folder = open(start, O_PATH);
  const file = open(path, how, folder);
  close(folder);
  return file;
}
