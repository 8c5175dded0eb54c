import { pathFromURL } from "../internals.ts";
import { needsKernel } from "./guarded.ts";

// These guards run after tool code, which may have replaced any built-in.
const { realPathSync, readLinkSync, lstatSync, readDirSync } = Deno;
const { NotFound } = Deno.errors;
const { apply, getPrototypeOf } = Reflect;
const { slice } = String.prototype;
const { isView } = ArrayBuffer;
const { URL } = globalThis;
const WINDOWS = Deno.build.os === "windows";
const MAX_LINKS = 40;

/** A path argument as text, read once so that it cannot change after it is checked. */
function textOf(path: unknown): string {
  if (typeof path === "string") return path;
  if (isView(path)) return `${new TextDecoder().decode(path as Uint8Array)}`;
  if (typeof path === "object" && path !== null && "href" in path) {
    return `${pathFromURL(new URL(`${path.href}`))}`;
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
 * The path with every symlink resolved, the last too, whether or not its target exists. Deno
 * checks a path as it is written, so this is the one to hand it.
 */
export function followed(path: unknown): string {
  return resolve(textOf(path), 0);
}

/** For calls that act on a link itself: only the folders that lead to it are resolved. */
export function unfollowed(path: unknown): string {
  const text = textOf(path);
  const { folder, name } = split(text);
  const plain = name !== ".." && name !== "." && !isSeparator(text[text.length - 1]);
  return plain && linkTarget(text) !== undefined ? join(followed(folder), name) : followed(text);
}

/** For a path to be moved or copied: a link that moved could be swapped in under a pending call. */
export function linkless(path: unknown): string {
  const real = unfollowed(path);
  const { isSymlink, isDirectory } = lstatSync(real);
  if (isSymlink) throw needsKernel(`Moving the symlink "${real}"`);
  for (const { name } of isDirectory ? readDirSync(real) : []) linkless(join(real, name));
  return real;
}
