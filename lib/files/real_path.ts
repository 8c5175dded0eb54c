import { dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { Failure } from "../errors/failure.ts";
import { tryRealPath } from "./stat.ts";

const MAX_LINKS = 40;
const SEPARATOR = Deno.build.os === "windows" ? /[\\/]/ : "/";

/** Resolves every symlink in `path`, whether or not anything exists at its end. */
export function realPathOf(path: string): string {
  return tryRealPath(path) ?? followLinks(path);
}

/** Lists where each symlink on the way to `path` lies, and last of all the real path. */
export function routeOf(path: string): string[] {
  if (tryRealPath(path) === path) return [path];
  const links: string[] = [];
  const end = followLinks(path, links);
  return [...links, end];
}

/** Tells whether `path` is `parent` or lies beneath it. Symlinks are not followed. */
export function isWithin(parent: string, path: string): boolean {
  const steps = relative(parent, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

/** Resolves one component at a time, as the kernel does, so `..` applies to a link's target. */
function followLinks(path: string, links: string[] = []): string {
  const steps: string[] = [];
  let reached = "";
  const enter = (target: string): void => {
    const { root } = parse(target);
    if (root) reached = resolve(root);
    steps.push(...target.slice(root.length).split(SEPARATOR).reverse());
  };
  if (!isAbsolute(path)) reached = Deno.realPathSync(".");
  enter(path);
  while (steps.length > 0) {
    const step = steps.pop()!;
    const next = step === ".." ? dirname(reached) : join(reached, step);
    const target = tryReadLink(next);
    // Resolving also gives the stored letter case on a file system that ignores case.
    if (target === undefined) reached = tryRealPath(next) ?? next;
    else if (links.push(next) <= MAX_LINKS) enter(target);
    else throw new Failure(`${path} is a loop of symbolic links. Name a real file or folder.`);
  }
  return reached;
}

function tryReadLink(path: string): string | undefined {
  try {
    return Deno.readLinkSync(path);
  } catch {
    return undefined;
  }
}
