import type { Language } from "../../../runners/mod.ts";

const PROGRAMS: [RegExp, Language][] = [
  [/\b(python[\d.]*|uv)\b/, "python"],
  [/\b(deno|bun|tsx|ts-node)\b/, "typescript"],
  [/\bnode(js)?\b/, "javascript"],
  [/\b(ba)?sh\b/, "bash"],
  [/\bruby\b/, "ruby"],
];

/** The language that a source's `#!` line names. */
export function languageOfShebang(source: string): Language | undefined {
  const line = /^\uFEFF?#!(.{0,200})/.exec(source)?.[1].replace(/\S*\//g, "") ?? "";
  return PROGRAMS.find(([program]) => program.test(line))?.[1];
}
