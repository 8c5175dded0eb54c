import type { Exclusions } from "../messages.ts";

// These guards run after tool code, which may have replaced any built-in.
const { lstatSync, mkdirSync, readDirSync } = Deno;
const { NotCapable } = Deno.errors;
const { apply } = Reflect;
const { exec } = RegExp.prototype;
const WINDOWS = Deno.build.os === "windows";

/** Keeps a tool from the protected names and credential files within its scopes. */
export class ExclusionGuard {
  readonly #excluded: RegExp;
  readonly #inWriteScope: RegExp;
  readonly #absolute: (path: string) => string;

  constructor({ excluded, inWriteScope }: Exclusions, absolute: (path: string) => string) {
    this.#absolute = absolute;
    this.#excluded = new RegExp(excluded, "isu");
    this.#inWriteScope = new RegExp(inWriteScope, "su");
  }

  /** `path` is a real path, which is returned. */
  check(path: string): string {
    if (!apply(exec, this.#excluded, [withSlashes(path)])) return path;
    throw new NotCapable(`"${path}" is protected, or is a credential file that no scope names.`);
  }

  /** Checks a path and all that lies beneath it, for a call that moves or removes a folder. */
  checkTree(path: string): string {
    if (statusOf(this.check(path))?.isDirectory) {
      for (const { name } of readDirSync(path)) this.checkTree(`${path}/${name}`);
    }
    return path;
  }

  /**
   * Gives the real path of what lies in a write scope that does not exist yet. It cannot be
   * resolved as usual, because the tool may not read the folder above the scope.
   */
  inMissingScope(text: string): string | undefined {
    const path = withSlashes(`${this.#absolute(text)}`);
    const scope = apply(exec, this.#inWriteScope, [path])?.[0];
    return scope && !statusOf(scope) && !apply(exec, /\/\.\.(\/|$)/, [path]) ? path : undefined;
  }

  /** Makes the write scope that holds `path`, if it does not exist yet. */
  makeScope(path: string): string {
    const scope = apply(exec, this.#inWriteScope, [withSlashes(path)])?.[0];
    if (scope && scope.length < path.length && !statusOf(scope)) mkdirSync(scope);
    return path;
  }
}

function statusOf(path: string): Deno.FileInfo | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** On Windows a colon starts the name of a stream, which is still part of its file. */
function withSlashes(path: string): string {
  if (!WINDOWS) return path;
  let result = "";
  for (let i = 0; i < path.length && (i < 6 || path[i] !== ":"); i++) {
    result += path[i] === "\\" ? "/" : path[i];
  }
  return result;
}
