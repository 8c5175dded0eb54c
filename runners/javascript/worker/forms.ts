import { core } from "../internals.ts";

/** What CommonJS gives a file. A tool's own ES modules get them too. */
export const SCOPE_NAMES = ["exports", "require", "module", "__filename", "__dirname"];

/** The export through which an entry file hands over a function that it does not export. */
export const TOP_LEVEL = "$toolkiln";

const EXPORT = /\bexport\b(?:\s+default\b)?/g;
const DECLARATION = /^\s+(?:(?:async\s+)?function\b[\s*]*|class\s+|(?:const|let|var)\s+)([\w$]*)/;
const MAX_EXPORTS = 8;

export type Wrapper = (...scope: unknown[]) => unknown;

/** Compiles without running. Nothing if `body` is not that of a function. */
export function wrap(body: string, url: string): Wrapper | undefined {
  const [wrapper, error] = core.compileFunction(body, url, undefined, SCOPE_NAMES);
  return error ? undefined : wrapper;
}

/** An expression for the top-level variable `name`, whether or not there is one. */
export function topLevel(name: string): string {
  const legal = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) &&
    wrap(`"use strict"; return async () => { let ${name}; }`, "file:///name");
  return legal ? `(typeof ${name} === "undefined" ? undefined : ${name})` : "undefined";
}

/**
 * An entry file that imports nothing, as a function that gives a promise of its exports. This spares
 * the commonest tool both `node:vm`, which takes 40 ms to load, and a compilation for each call.
 */
export function wrapModule(code: string, url: string, entryPoint: string): Wrapper | undefined {
  const found = [...code.matchAll(EXPORT)];
  if (found.length > MAX_EXPORTS || /\bimport\b|\barguments\b/.test(code)) return undefined;
  let fallback = "undefined";
  const edits: { at: number; from: string; to: string }[] = [];
  for (const { 0: from, index: at } of found) {
    const name = DECLARATION.exec(code.slice(at + from.length, at + 200))?.[1];
    const isDefault = from !== "export";
    if (from.includes("\n") || (!isDefault && name === undefined)) return undefined;
    // As an expression, a nameless function would run on into a bracket on the next line.
    if (isDefault && !name && /}\s*\n\s*[[(`+/-]/.test(code)) return undefined;
    if (isDefault) fallback = name || "$default";
    edits.push({ at, from, to: (isDefault && !name ? "var $default =" : "").padEnd(from.length) });
  }
  const exports = `{ default: ${fallback}, ${TOP_LEVEL}: ${topLevel(entryPoint)} }`;
  const compile = (skipped?: object): Wrapper | undefined => {
    const body = edits.filter((edit) => edit !== skipped).reduce(
      (text, { at, from, to }) => text.slice(0, at) + to + text.slice(at + from.length),
      code,
    );
    return wrap(`return (async () => { "use strict"; ${body}\n;return ${exports}; })();`, url);
  };
  // A word that can stay where it is lies in a string or a comment, and must not be touched.
  return edits.some(compile) ? undefined : compile();
}
