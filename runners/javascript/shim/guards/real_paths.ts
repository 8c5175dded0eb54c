import { filePath } from "../file_url.ts";
import { needsKernel } from "./wrap.ts";

// These guards run after tool code, which may have replaced any built-in.
const { realPathSync, readLinkSync, lstatSync, readDirSync } = Deno;
const { NotFound } = Deno.errors;
const { apply, getPrototypeOf } = Reflect;
const { slice } = String.prototype;
const { isView } = ArrayBuffer;
const WINDOWS = Deno.build.os === "windows";
const MAX_LINKS = 40;

/** Reads a path argument once, as text, so that it cannot change after it is checked. */
export function textOf(path: unknown): string {
  if (typeof path === "string") return path;
  if (isView(path)) return `${new TextDecoder().decode(path as Uint8Array)}`;
  if (typeof path === "object" && path !== null && "href" in path) {
    return `${filePath(`${path.href}`)}`;
  }
  throw new TypeError(`A path must be a string, a URL or a Buffer, not ${typeof path}.`);
}

function isSeparator(character: string): boolean {
  return character === "/" || (WINDOWS && character === "\\");
}

function split(path: string): { folder: string; name: string } {
  let end = path.length;
  while (end > 1 && isSeparator(path[end - 1])) end--;
  let start = end;
  while (start > 0 && !isSeparator(path[start - 1])) start--;
  return { folder: apply(slice, path, [0, start]) || ".", name: apply(slice, path, [start, end]) };
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path).isSymlink ? readLinkSync(path) : undefined;
  } catch (error) {
    if (getPrototypeOf(error as object) === NotFound.prototype) return undefined;
    throw error;
  }
}

function join(folder: string, name: string): string {
  return isSeparator(folder[folder.length - 1]) ? folder + name : `${folder}/${name}`;
}

function resolve(path: string, links: number): string {
  try {
    return realPathSync(path);
  } catch (error) {
    const { folder, name } = split(path);
    const missing = getPrototypeOf(error as object) === NotFound.prototype;
    if (!missing || name === ".." || name === "" || path === "." || links > MAX_LINKS) throw error;
    const parent = resolve(folder, links);
    const target = linkTarget(join(parent, name));
    if (target === undefined) return join(parent, name);
    const absolute = isSeparator(target[0]) || (WINDOWS && target[1] === ":");
    return resolve(absolute ? target : join(parent, target), links + 1);
  }
}

/**
 * Resolves every symlink in a path, the last too, whether or not its target exists. Deno checks a
 * path as it is written, so it must be handed the resolved one.
 */
export function resolveFully(path: unknown): string {
  return resolve(textOf(path), 0);
}

/** Resolves only the folders that lead to a path, for calls that act on a link itself. */
export function resolveParents(path: unknown): string {
  const text = textOf(path);
  const { folder, name } = split(text);
  const plain = name !== ".." && name !== "." && !isSeparator(text[text.length - 1]);
  return plain && linkTarget(text) !== undefined
    ? join(resolveFully(folder), name)
    : resolveFully(text);
}

/** Refuses to move any symlink, which could be swapped in under a call that was already checked. */
export function resolveForMove(path: unknown): string {
  const real = resolveParents(path);
  const { isSymlink, isDirectory } = lstatSync(real);
  if (isSymlink) throw needsKernel(`Moving the symlink "${real}"`);
  for (const { name } of isDirectory ? readDirSync(real) : []) resolveForMove(join(real, name));
  return real;
}
