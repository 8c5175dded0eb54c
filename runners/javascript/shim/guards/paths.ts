import {
  type Check,
  guarded,
  type Holder,
  needsKernel,
  type Refused,
  replace,
  withhold,
} from "./wrap.ts";
import type { ExclusionGuard } from "./exclusions.ts";
import * as real from "./real_paths.ts";

type Resolve = (path: unknown) => unknown;

/** Resolving a path reads it, but the permission to ask for is `write`. */
function toWrite(resolve: Resolve): Resolve {
  return (path) => {
    try {
      return resolve(path);
    } catch (thrown) {
      const error = thrown as Error;
      error.message = error.message.replace(/^Requires read/, "Requires write");
      throw error;
    }
  };
}

function temporary(options: unknown): unknown {
  const { dir, prefix, suffix } = (options ?? {}) as Deno.MakeTempOptions;
  return { dir: dir === undefined ? dir : real.resolveFully(dir), prefix, suffix };
}

/** A recursive listing would follow links to folders. */
function shallow(options: unknown): unknown {
  if (typeof options !== "object" || options === null) return options;
  const { encoding, withFileTypes, recursive } = options as Holder;
  if (recursive) throw needsKernel("A recursive listing");
  return { encoding, withFileTypes, recursive: false };
}

/** The functions of `Deno` and `node:fs` that take paths, and what is done to each argument. */
function listPathCalls(guard: ExclusionGuard): [string, Resolve[]][] {
  const orMissing = (resolve: (path: string) => string) => (path: unknown): string => {
    const text = real.textOf(path);
    return guard.inMissingScope(text) ?? resolve(text);
  };
  const [resolveFully, resolveParents] = [real.resolveFully, real.resolveParents].map(orMissing);
  const toOpen: Resolve = (path) => guard.check(resolveFully(path));
  const toCreate = toWrite((path) => guard.makeScope(guard.check(resolveFully(path))));
  return [
    ["access exists readDir realPath realpath stat statfs", [resolveFully]],
    // Options can make most of these write, so they are kept from protected names as well.
    ["createReadStream openAsBlob readFile readTextFile ReadStream", [toOpen]],
    ["open", [(path) => guard.makeScope(guard.check(resolveFully(path)))]],
    [
      "appendFile create createWriteStream mkdir mkdtemp mkdtempDisposable writeFile " +
      "writeTextFile WriteStream",
      [toCreate],
    ],
    ["chmod chown truncate utime utimes", [toWrite(toOpen)]],
    ["readdir opendir", [resolveFully, shallow]],
    ["lstat readLink readlink", [resolveParents]],
    ["lchmod lchown lutimes", [toWrite((path) => guard.check(resolveParents(path)))]],
    ["remove rm rmdir unlink", [toWrite((path) => guard.checkTree(resolveParents(path)))]],
    ["copyFile", [toOpen, toCreate]],
    ["rename", [
      toWrite((path) => guard.checkTree(real.resolveForMove(path))),
      toWrite((path) => guard.makeScope(guard.check(resolveParents(path)))),
    ]],
    ["makeTempDir makeTempFile", [temporary]],
  ];
}

/** These make links, or walk folders in ways that no check of an argument can follow. */
const WITHHELD = "cp glob link symlink watch watchFile watchFs Utf8Stream";

const rejects: Refused = (error) => Promise.reject(error);

const callsBack: Refused = (error, args) => {
  const callback = args.at(-1);
  if (typeof callback !== "function") throw error;
  queueMicrotask(() => callback(error));
};

/** Has every function of `Deno`, `fs` or `fs.promises` resolve symlinks before Deno's check. */
export function guardPaths(
  holder: Holder,
  style: "promises" | "callbacks",
  guard: ExclusionGuard,
): void {
  for (const [names, resolvers] of listPathCalls(guard)) {
    const check: Check = (args) => {
      for (let i = 0; i < resolvers.length && i < args.length; i++) {
        if (typeof args[i] !== "number") args[i] = resolvers[i](args[i]);
      }
    };
    for (const name of names.split(/\s+/)) {
      const later = style === "promises" ? rejects : callsBack;
      if (holder[name]) replace(holder, name, guarded(holder[name], check, later));
      const sync = `${name}Sync`;
      const now = name === "exists" ? () => false : undefined;
      if (holder[sync]) replace(holder, sync, guarded(holder[sync], check, now));
    }
  }
  for (const name of WITHHELD.split(" ")) {
    withhold(holder, name);
    withhold(holder, `${name}Sync`);
  }
}
