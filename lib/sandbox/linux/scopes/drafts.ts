import { close } from "../kernel/descriptors.ts";
import { type At, type Descriptor, openAt, statusAt } from "../kernel/files.ts";
import { check, Errno, syscall } from "../kernel/libc.ts";
import {
  AT_FDCWD,
  AT_SYMLINK_FOLLOW,
  ERROR,
  O_DIRECTORY,
  O_RDWR,
  O_TMPFILE,
  SYS,
} from "../kernel/numbers.ts";

const MAX_DRAFTS = 64;

/**
 * `sed -i` and its like write a temporary file beside the real one, and rename it into place. A
 * scope on one file must allow that without allowing other files in its folder. So the temporary
 * file is a *draft*: it has no name on disk, and only this tree can reach it by the one it chose.
 */
export class Drafts {
  readonly #files = new Map<string, Descriptor>();

  get(path: string): Descriptor | undefined {
    return this.#files.get(path);
  }

  /** Tells whether an open file is one of the drafts. */
  includes(at: At): boolean {
    const id = statusAt(at)?.id;
    return this.#files.values().some(({ number }) =>
      statusAt({ folder: number, name: "" })!.id === id
    );
  }

  create({ folder, path }: At & { path: string }, mode: number): Descriptor {
    if (this.#files.size >= MAX_DRAFTS) throw new Errno(ERROR.EACCES);
    const file = openAt({ folder, name: "." }, O_TMPFILE | O_DIRECTORY | O_RDWR, mode);
    this.#files.set(path, file);
    return file;
  }

  /** Puts a draft in the place of `target` in one step. */
  publish(path: string, { folder, name }: At): void {
    const temporary = `.toolkiln-${crypto.randomUUID()}`;
    check(
      syscall(SYS.linkat, AT_FDCWD, this.get(path)!.path, folder, temporary, AT_SYMLINK_FOLLOW),
    );
    const result = syscall(SYS.renameat, folder, temporary, folder, name);
    if (result < 0) syscall(SYS.unlinkat, folder, temporary, 0);
    check(result);
    this.discard(path);
  }

  discard(path: string): void {
    close(this.get(path)!.number);
    this.#files.delete(path);
  }

  /** Discards every draft, and returns the paths that the tool gave them. */
  discardAll(): string[] {
    const paths = [...this.#files.keys()];
    for (const path of paths) this.discard(path);
    return paths;
  }
}
