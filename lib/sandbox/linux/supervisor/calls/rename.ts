import { makePacer } from "../../../../concurrency/pace.ts";
import { type FileStatus, statusAt, walk } from "../../kernel/files.ts";
import { check, Errno, syscall } from "../../kernel/libc.ts";
import { ERROR, SYS } from "../../kernel/numbers.ts";
import type { Change } from "../../scopes/guard.ts";
import { withFileLock } from "../../scopes/lock.ts";
import { checkLength, mustNotBeLinked, type ScopedFiles } from "../../scopes/scoped_files.ts";
import type { CallFamily, SupervisedTree } from "../family.ts";
import { resolveNewEntry } from "../new_entry.ts";
import type { Notification } from "../notification.ts";
import { type PathArgument, pathAt, resolvePath } from "../resolve.ts";

const [RENAME_NOREPLACE, RENAME_EXCHANGE] = [1, 2];

/** One entry that a rename takes from one path to another. */
interface Move {
  from: string;
  to: string;
  status: FileStatus;
}

export function renameCalls(tree: SupervisedTree): CallFamily {
  const { files, processes } = tree;
  const rename = (
    call: Notification,
    old: PathArgument,
    next: PathArgument,
    flags = 0,
  ): Promise<number> =>
    withFileLock(async () => {
      if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE)) return -ERROR.EINVAL;
      using source = resolvePath(call, old, processes);
      const [isDraft, moving] = [files.drafts.get(source.path) !== undefined, statusAt(source)];
      if (!isDraft && !moving) return -ERROR.ENOENT;
      using target = await resolveNewEntry(call, next, tree);
      call.confirm();
      const replaced = statusAt(target);
      if (replaced && flags & RENAME_NOREPLACE) return -ERROR.EEXIST;
      if (moving?.kind !== "folder" && (source.mustBeFolder || target.mustBeFolder)) {
        return -ERROR.ENOTDIR;
      }
      if (isDraft) {
        if (flags & RENAME_EXCHANGE) return -ERROR.EINVAL;
        files.authorize(target.path, "put");
        await files.record(target.path, { losesContent: true });
        files.drafts.publish(source.path, target);
        files.noteArrival(target.path, { isNew: true, isFolder: false });
        return 0;
      }

      const roots = [{ from: source.path, to: target.path, status: moving! }];
      if (replaced && flags & RENAME_EXCHANGE) {
        roots.push({ from: target.path, to: source.path, status: replaced });
      } else if (replaced) files.authorize(target.path, "remove");
      const moves = await authorizeMoves(roots, { call, files });
      const pace = makePacer();
      for (const { from, to } of moves) {
        await files.record(from, { losesContent: files.isPrivate(to) });
        await files.record(to, { losesContent: !(flags & RENAME_EXCHANGE) });
        await pace();
      }
      check(syscall(SYS.renameat2, source.folder, source.name, target.folder, target.name, flags));
      for (const { from, to, status } of moves) {
        files.noteArrival(to, { isNew: files.isPrivate(from), isFolder: status.kind === "folder" });
        await pace();
      }
      return 0;
    });
  return {
    handlers: {
      rename: (call) => rename(call, pathAt(call, 0), pathAt(call, 1)),
      renameat: (call) => rename(call, pathAt(call, 1, 0), pathAt(call, 3, 2)),
      renameat2: (call) => rename(call, pathAt(call, 1, 0), pathAt(call, 3, 2), call.int(4)),
    },
  };
}

/** Checks each moved entry and all that lies beneath it, and lists them. */
async function authorizeMoves(
  roots: Move[],
  { call, files }: { call: Notification; files: ScopedFiles },
): Promise<Move[]> {
  const moves: Move[] = [];
  const pace = makePacer();
  for (const root of roots) {
    const { from, to, status: { kind } } = root;
    const change: Change = kind === "file" ? "put" : kind === "folder" ? "put_folder" : "put_link";
    files.authorize(from, "remove");
    files.authorize(to, change);
    const [fromScope, toScope] = [from, to].map((path) => !files.isPrivate(path));
    if (!fromScope && !toScope) continue;
    // Between calls, nothing would disarm a repository that came in with the folder.
    if (!fromScope && kind === "folder" && !files.inCall) throw new Errno(ERROR.EXDEV);
    const add = (move: Move): void => {
      // The file's other name would stay behind, where the guard or the journal would not see it.
      const isLinked = move.status.kind === "file" && move.status.links > 1;
      if (isLinked && (fromScope !== toScope || mustNotBeLinked(move.to))) {
        throw new Errno(ERROR.EXDEV);
      }
      // What lies in a folder that cannot be listed would arrive unseen.
      const isClosed = move.status.kind === "folder" && (move.status.mode & 0o500) !== 0o500;
      if (isClosed && !fromScope) throw new Errno(ERROR.EXDEV);
      moves.push(move);
    };
    add(root);
    for (const { suffix, status } of kind === "folder" ? walk(from) : []) {
      if (fromScope && !files.guard.mayMoveWithFolder(from + suffix, status)) {
        files.refuse("write", from + suffix);
      }
      checkLength(to + suffix);
      add({ from: from + suffix, to: to + suffix, status });
      await pace()?.then(() => call.confirm());
    }
  }
  return moves;
}
