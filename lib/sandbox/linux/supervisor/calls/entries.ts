import { statusAt } from "../../kernel/files.ts";
import { check, Errno, syscall } from "../../kernel/libc.ts";
import {
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_REMOVEDIR,
  AT_SYMLINK_FOLLOW,
  ERROR,
  SYS,
} from "../../kernel/numbers.ts";
import type { Change } from "../../scopes/guard.ts";
import { withFileLock } from "../../scopes/lock.ts";
import { mustNotBeLinked } from "../../scopes/scoped_files.ts";
import type { CallFamily, SupervisedTree } from "../family.ts";
import { modeForNewEntry, resolveNewEntry, undoOwnUmask } from "../new_entry.ts";
import type { Notification } from "../notification.ts";
import {
  type Location,
  type PathArgument,
  pathAt,
  resolveDescriptor,
  resolvePath,
} from "../resolve.ts";

const [S_IFMT, S_IFIFO, S_IFREG] = [0o170000, 0o010000, 0o100000];

/** Makes and removes names: folders, FIFOs, symlinks and hard links. */
export function entryCalls(tree: SupervisedTree): CallFamily {
  const { files, processes } = tree;

  /** `make` runs once the new name is allowed and recorded. */
  const create = (
    call: Notification,
    argument: PathArgument,
    { change, make }: { change: Change; make(at: Location): void | Promise<void> },
  ): Promise<number> =>
    withFileLock(async () => {
      using at = await resolveNewEntry(call, argument, tree);
      call.confirm();
      // `mkdir .` must not remove the implied folder that the tool is standing in.
      if (at.name !== ".") await files.dropImpliedFolder(at.path);
      if (statusAt(at)) return -ERROR.EEXIST;
      if (at.mustBeFolder && change !== "mkdir") return -ERROR.ENOENT;
      files.authorize(at.path, change);
      await files.record(at.path, { losesContent: false });
      await make(at);
      files.noteArrival(at.path, { isNew: true, isFolder: change === "mkdir" });
      return 0;
    });

  const mkdir = (call: Notification, where: PathArgument, asked: number): Promise<number> =>
    create(call, where, {
      change: "mkdir",
      make(at) {
        const mode = modeForNewEntry(call, asked, true);
        check(syscall(SYS.mkdirat, at.folder, at.name, mode));
        undoOwnUmask(at, mode);
      },
    });

  function mknod(call: Notification, where: PathArgument, asked: number): Promise<number> {
    const type = asked & S_IFMT || S_IFREG;
    if (type !== S_IFREG && type !== S_IFIFO) throw new Errno(ERROR.EACCES);
    return create(call, where, {
      // Git would wait on a FIFO for ever, so it is kept out of the same places as a symlink.
      change: type === S_IFIFO ? "put_link" : "put",
      make(at) {
        const mode = modeForNewEntry(call, asked);
        check(syscall(SYS.mknodat, at.folder, at.name, type | mode, 0));
        undoOwnUmask(at, mode);
      },
    });
  }

  const symlink = (call: Notification, target: string, where: PathArgument): Promise<number> =>
    create(call, where, {
      change: "put_link",
      make: (at) => void check(syscall(SYS.symlinkat, target, at.folder, at.name)),
    });

  const link = (
    call: Notification,
    old: PathArgument,
    where: PathArgument,
    flags = 0,
  ): Promise<number> =>
    create(call, where, {
      change: "put",
      async make(at) {
        using source = old.path === "" && flags & AT_EMPTY_PATH
          ? resolveDescriptor(call, old.from!)
          : resolvePath(call, { ...old, follow: Boolean(flags & AT_SYMLINK_FOLLOW) }, processes);
        const status = statusAt(source);
        if (!status) throw new Errno(ERROR.ENOENT);
        // A second name would let the tool write a file around the guard or the journal. Programs
        // that link, such as uv and pnpm, make a copy when they get this error.
        const isPrivate = files.isPrivate(at.path);
        const isSameZone = isPrivate
          ? files.isPrivate(source.path)
          : !source.deleted && files.guard.isInWriteScope(source.path);
        const isGuarded = !isPrivate && [source.path, at.path].some(mustNotBeLinked);
        if (!isSameZone || isGuarded) throw new Errno(ERROR.EXDEV);
        files.authorize(source.path, "edit");
        if (status.kind !== "file") files.authorize(at.path, "put_link");
        await files.record(source.path, { losesContent: false });
        const [folder, name, how] = source.name === ""
          ? [AT_FDCWD, `/proc/self/fd/${source.folder}`, AT_SYMLINK_FOLLOW]
          : [source.folder, source.name, 0];
        check(syscall(SYS.linkat, folder, name, at.folder, at.name, how));
      },
    });

  const remove = (call: Notification, where: PathArgument, flags: number): Promise<number> =>
    withFileLock(async () => {
      using at = resolvePath(call, where, processes);
      call.confirm();
      if (files.drafts.get(at.path)) {
        files.drafts.discard(at.path);
        return 0;
      }
      const status = statusAt(at);
      if (!status) return -ERROR.ENOENT;
      const isFolder = status.kind === "folder";
      if (isFolder && !(flags & AT_REMOVEDIR)) return -ERROR.EISDIR;
      if (!isFolder && (flags & AT_REMOVEDIR || at.mustBeFolder)) return -ERROR.ENOTDIR;
      files.authorize(at.path, "remove");
      await files.record(at.path, { losesContent: true });
      return syscall(SYS.unlinkat, at.folder, at.name, flags);
    });

  return {
    handlers: {
      mkdir: (call) => mkdir(call, pathAt(call, 0), call.int(1)),
      mkdirat: (call) => mkdir(call, pathAt(call, 1, 0), call.int(2)),
      mknod: (call) => mknod(call, pathAt(call, 0), call.int(1)),
      mknodat: (call) => mknod(call, pathAt(call, 1, 0), call.int(2)),
      symlink: (call) => symlink(call, call.path(0), pathAt(call, 1)),
      symlinkat: (call) => symlink(call, call.path(0), pathAt(call, 2, 1)),
      link: (call) => link(call, pathAt(call, 0), pathAt(call, 1)),
      linkat: (call) => link(call, pathAt(call, 1, 0), pathAt(call, 3, 2), call.int(4)),
      rmdir: (call) => remove(call, pathAt(call, 0), AT_REMOVEDIR),
      unlink: (call) => remove(call, pathAt(call, 0), 0),
      unlinkat: (call) => remove(call, pathAt(call, 1, 0), call.int(2)),
    },
  };
}
