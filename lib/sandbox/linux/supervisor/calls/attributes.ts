import { type Descriptor, openAt, statusAt } from "../../kernel/files.ts";
import { Errno, longs, syscall } from "../../kernel/libc.ts";
import {
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  ERROR,
  MODE_BITS,
  O_PATH,
  SYS,
} from "../../kernel/numbers.ts";
import { withFileLock } from "../../scopes/lock.ts";
import type { CallFamily, Handler, SupervisedTree } from "../family.ts";
import { keepReadable } from "../new_entry.ts";
import type { Notification } from "../notification.ts";
import { type Location, resolveDescriptor, resolvePath } from "../resolve.ts";

/** The positions of the arguments that name the file. */
interface Target {
  descriptor?: number;
  path?: number;
  flags?: number;
  /** The call acts on a symlink itself. */
  onLink?: boolean;
}

/** Makes the call on the file that was checked. */
type Change = (call: Notification, file: Descriptor, isPrivate?: boolean) => number;

const setMode = (at: number): Change => (call, file, isPrivate) => {
  const isFolder = statusAt({ folder: file.number, name: "" })!.kind === "folder";
  const mode = isPrivate ? call.int(at) & MODE_BITS : keepReadable(call.int(at), isFolder);
  return syscall(SYS.fchmodat, AT_FDCWD, file.path, mode);
};

/** Programs that copy files set the owner that a file already has. Nothing more is allowed. */
const setOwner = (at: number): Change => (call, file) => {
  const { uid, gid } = statusAt({ folder: file.number, name: "" })!;
  const same = [uid, gid].every((id, n) => [-1, id | 0].includes(call.int(at + n)));
  return same ? 0 : -ERROR.EPERM;
};

/** `unit` is the length in nanoseconds of the call's fractions of a second, or 0 if it has none. */
const setTimes = (at: number, unit: bigint): Change => (call, file) => {
  if (call.args[at] === 0n) return syscall(SYS.utimensat, AT_FDCWD, file.path, 0, 0);
  const [a, b, c, d] = new BigInt64Array(call.bytes(at, unit ? 32 : 16).buffer);
  const times = unit ? longs(a, b * unit, c, d * unit) : longs(a, 0, b, 0);
  return syscall(SYS.utimensat, AT_FDCWD, file.path, times, 0);
};

const setLength: Change = (call, file) => syscall(SYS.truncate, file.path, call.args[1]);

/** Changes a file's mode, owner, times or length, which Landlock does not cover. */
export function attributeCalls(tree: SupervisedTree): CallFamily {
  const { files } = tree;
  const handle = (target: Target, change: Change): Handler => (call) =>
    withFileLock(async () => {
      using location = locate(call, target, tree);
      const { path, deleted } = location;
      const draft = files.drafts.get(path);
      using file = openAt(draft ? { folder: draft.number, name: "" } : location, O_PATH);
      call.confirm();
      // A pipe or socket has no path.
      if (!path.startsWith("/")) return -ERROR.EACCES;
      // Scripts touch their log file, which may be this one. Its times mean nothing.
      if (path === "/dev/null") return call.number === SYS.utimensat ? 0 : -ERROR.EACCES;
      if (draft || deleted && files.drafts.includes(location)) return change(call, file);
      // A deleted file that has another name could be changed without a trace in the journal.
      if (deleted && statusAt(location)!.links > 0) return -ERROR.EACCES;
      files.authorize(path, "edit");
      if (!deleted) await files.record(path, { losesContent: change === setLength });
      return change(call, file, files.isPrivate(path));
    });
  return {
    handlers: {
      chmod: handle({ path: 0 }, setMode(1)),
      fchmod: handle({ descriptor: 0 }, setMode(1)),
      fchmodat: handle({ descriptor: 0, path: 1 }, setMode(2)),
      fchmodat2: handle({ descriptor: 0, path: 1, flags: 3 }, setMode(2)),
      chown: handle({ path: 0 }, setOwner(1)),
      lchown: handle({ path: 0, onLink: true }, setOwner(1)),
      fchown: handle({ descriptor: 0 }, setOwner(1)),
      fchownat: handle({ descriptor: 0, path: 1, flags: 4 }, setOwner(2)),
      utime: handle({ path: 0 }, setTimes(1, 0n)),
      utimes: handle({ path: 0 }, setTimes(1, 1000n)),
      futimesat: handle({ descriptor: 0, path: 1 }, setTimes(2, 1000n)),
      utimensat: handle({ descriptor: 0, path: 1, flags: 3 }, setTimes(2, 1n)),
      truncate: handle({ path: 0 }, setLength),
    },
  };
}

function locate(call: Notification, target: Target, { processes }: SupervisedTree): Location {
  const from = target.descriptor === undefined ? AT_FDCWD : call.int(target.descriptor);
  const flags = target.flags === undefined ? 0 : call.int(target.flags);
  const hasPath = target.path !== undefined && call.args[target.path] !== 0n;
  const path = hasPath ? call.path(target.path!) : undefined;
  if (path === undefined || path === "" && flags & AT_EMPTY_PATH) {
    if (target.descriptor === undefined) throw new Errno(ERROR.EFAULT);
    return resolveDescriptor(call, from);
  }
  const follow = !target.onLink && !(flags & AT_SYMLINK_NOFOLLOW);
  return resolvePath(call, { path, from, follow }, processes);
}
