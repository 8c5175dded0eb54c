import { posix } from "node:path";
import { Failure } from "../../../lib/errors/failure.ts";
import { toUnixText } from "../../../lib/text/normalize.ts";
import { syntaxFailure } from "../../diagnostics/syntax_failure.ts";
import { runScript } from "../../interpreter/run_script.ts";
import type { Interpreter, Program } from "../../runner.ts";
import script from "./outline.rb" with { type: "text" };
import { sourcesOf } from "./sources.ts";

export interface Parameter {
  /** `rest` is `*rest`, and `keywords` is `**rest`. */
  kind: "positional" | "keyword" | "rest" | "keywords";
  name?: string;
  optional?: boolean;
  /** The JSON type of a literal default, and its text if it is a plain one. */
  type?: string;
  text?: string;
}

export interface Method {
  name: string;
  /** The class or module around it; empty at the top level. */
  owner: string;
  parameters: Parameter[];
  /** The comment above it, without its `#` signs. */
  comment: string;
}

/** What a program defines. Its own file's methods come last, as they replace any others. */
export interface Definitions {
  methods: Method[];
  /** Methods that an alias or `define_method` makes. */
  aliases: string[];
  /** Modules that are included or extended. */
  mixins: string[];
  /** Its own file does more than declare things. */
  doesWork: boolean;
  /** Its own file names the command line or standard input. */
  readsCommandLine: boolean;
}

/** What outline.rb prints for one source. */
type FileOutline =
  | { error: { message: string; line: number; byte?: number } }
  | Omit<Definitions, "methods"> & {
    methods: (Omit<Method, "comment"> & { line: number })[];
    requires: [name: string, besideFile: boolean][];
  };

/** Throws if a file does not parse. */
export async function readDefinitions(program: Program, ruby: Interpreter): Promise<Definitions> {
  const sources = sourcesOf(program).reverse();
  const outlines = await outlineFiles(sources.map(([, text]) => text), ruby);
  const found: Definitions = {
    methods: [],
    aliases: [],
    mixins: [],
    doesWork: false,
    readsCommandLine: false,
  };
  for (const [index, outline] of outlines.entries()) {
    const [path, text] = sources[index];
    const lines = text.trimEnd().split("\n");
    if ("error" in outline) {
      const { message, byte } = outline.error;
      const line = Math.min(outline.error.line, lines.length);
      const before = new TextEncoder().encode(lines[line - 1]).subarray(0, byte);
      throw syntaxFailure(message.replace(/^syntax error, /, ""), text, {
        path: program.path && path,
        line,
        column: byte === undefined ? undefined : new TextDecoder().decode(before).length + 1,
      });
    }
    for (const method of outline.methods) {
      found.methods.push({ ...method, comment: commentAbove(lines, method.line) });
    }
    found.doesWork = outline.doesWork;
    found.readsCommandLine = outline.readsCommandLine;
    found.aliases.push(...outline.aliases);
    found.mixins.push(...outline.mixins);
  }
  return found;
}

/** The files of the project that a file requires by a literal name. */
export async function findLocalRequires(
  { path, source }: { path: string; source: string },
  ruby: Interpreter,
): Promise<string[]> {
  const [outline] = await outlineFiles([toUnixText(source).toWellFormed()], ruby);
  // Inspection reports the syntax error.
  if ("error" in outline) return [];
  const paths = outline.requires.filter(([name]) => !name.startsWith("/")).map(([name, beside]) =>
    posix.join(beside ? posix.dirname(path) : ".", name.replace(/(\.rb)?$/, ".rb"))
  );
  return [...new Set(paths)].filter((found) => !found.startsWith("../"));
}

async function outlineFiles(texts: string[], ruby: Interpreter): Promise<FileOutline[]> {
  const { success, stdout, stderr } = await runScript(ruby.path, {
    args: ["--disable=gems,rubyopt", "-E", "UTF-8", "-e", script],
    input: JSON.stringify(texts),
  });
  if (success) return JSON.parse(stdout);
  const message = `Ruby could not check the source: ${stderr.slice(0, 300)}`;
  throw new Failure(message, { code: "unavailable" });
}

function commentAbove(lines: string[], line: number): string {
  let first = line - 1;
  while (first > 0 && /^\s*#/.test(lines[first - 1])) first--;
  return lines.slice(first, line - 1).map((text) => text.replace(/^\s*#+ ?/, "")).join("\n");
}
