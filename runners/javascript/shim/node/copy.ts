import type { CopyOptions } from "node:fs";
import { filePath } from "../file_url.ts";
import type { Builtins } from "../modules/builtins.ts";

type Fs = typeof import("node:fs");
type Path = string | URL;
/** It yields what the filter returns and is given that back, so that a caller may await it. */
type Steps = Generator<unknown, void, unknown>;

function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** Replaces `fs.cp`. Deno's own reads every folder above the target, which a tool may not do. */
export function replaceCopy(exports: object, builtins: Builtins): void {
  const fs = exports as Fs;

  function* copy(from: string, to: string, options: CopyOptions): Steps {
    const path = builtins.load<typeof import("node:path")>("path");
    const { dereference, errorOnExist, filter, force = true, recursive } = options;
    if (filter && !(yield filter(from, to))) return;
    const stat = dereference ? fs.statSync : fs.lstatSync;
    const [source, target] = [stat(from), stat(to, { throwIfNoEntry: false })];
    const isSame = target?.ino === source.ino && target.dev === source.dev;
    if (isSame || path.resolve(to).startsWith(path.resolve(from) + path.sep)) {
      throw failure("ERR_FS_CP_EINVAL", `Cannot copy ${from} onto or into itself.`);
    }
    if (target && target.isDirectory() !== source.isDirectory()) {
      const code = target.isDirectory() ? "NON_DIR_TO_DIR" : "DIR_TO_NON_DIR";
      throw failure(`ERR_FS_CP_${code}`, `Only one of ${from} and ${to} is a folder.`);
    }
    if (source.isDirectory()) {
      if (!recursive) throw failure("ERR_FS_EISDIR", `${from} is a folder. Pass "recursive".`);
      if (!target) fs.mkdirSync(to, { recursive: true });
      for (const name of fs.readdirSync(from)) {
        yield* copy(path.join(from, name), path.join(to, name), options);
      }
      if (!target) fs.chmodSync(to, source.mode & 0o7777);
      return;
    }
    if (target && !force) {
      if (errorOnExist) throw failure("ERR_FS_CP_EEXIST", `${to} already exists.`);
      return;
    }
    if (!target) fs.mkdirSync(path.dirname(to), { recursive: true });
    else if (target.isSymbolicLink() || source.isSymbolicLink()) fs.unlinkSync(to);
    if (source.isSymbolicLink()) {
      const link = fs.readlinkSync(from);
      return fs.symlinkSync(options.verbatimSymlinks ? link : path.resolve(from, "..", link), to);
    }
    fs.copyFileSync(from, to, options.mode);
    if (options.preserveTimestamps) fs.utimesSync(to, source.atime, source.mtime);
  }

  const start = (from: Path, to: Path, options: CopyOptions = {}): Steps =>
    copy(textOf(from), textOf(to), options);

  async function cp(from: Path, to: Path, options?: CopyOptions): Promise<void> {
    const steps = start(from, to, options);
    for (let step = steps.next(); !step.done;) step = steps.next(await step.value);
  }

  Object.assign(fs.promises, { cp });
  Object.assign(fs, {
    cp(from: Path, to: Path, ...rest: unknown[]): void {
      const callback = rest.pop() as (error: unknown) => void;
      cp(from, to, rest[0] as CopyOptions).then(() => callback(null), callback);
    },
    cpSync(from: Path, to: Path, options?: CopyOptions): void {
      const steps = start(from, to, options);
      for (let step = steps.next(); !step.done;) step = steps.next(step.value);
    },
  });
}

function textOf(path: Path): string {
  return path instanceof URL ? filePath(path.href) : path;
}
