import { Failure, messageOf } from "../errors/failure.ts";

/**
 * The text of a regular file, with its byte-order mark if it has one; `undefined` if nothing is
 * there. A symlink is refused.
 */
export function readTextFile(path: string, mostBytes: number): string | undefined {
  let bytes: Uint8Array;
  try {
    const info = Deno.lstatSync(path);
    if (info.isSymlink) throw new Error("it is a symlink. Put the file itself there");
    if (!info.isFile) throw new Error("it is not a regular file. Put a file there");
    if (info.size > mostBytes) {
      throw new Error(`it has ${info.size} bytes, and the limit is ${mostBytes / 1e6} MB`);
    }
    bytes = Deno.readFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    if (error instanceof Deno.errors.NotADirectory) return undefined;
    throw new Failure(`Cannot read ${path}: ${messageOf(error)}.`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Failure(`Cannot read ${path}: it is not UTF-8 text. Save it as UTF-8.`);
  }
}
