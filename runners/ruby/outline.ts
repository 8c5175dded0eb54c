import { Failure } from "../../lib/errors/failure.ts";
import type { Interpreter, Program } from "../runner.ts";
import { runScript } from "../interpreter/run_script.ts";
import { syntaxFailure } from "../diagnostics/syntax_failure.ts";
import { FLAGS } from "./flags.ts";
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
  /** The line on which its file calls it while loading. */
  calledAt?: number;
}

type Outline =
  | { error: { message: string; line: number; byte?: number } }
  | {
    methods: (Omit<Method, "comment"> & { line: number })[];
    calls: [name: string, line: number][];
  };

/** The methods of a program, those of its own file last. Throws if a file does not parse. */
export async function methodsOf(program: Program, ruby: Interpreter): Promise<Method[]> {
  const sources = sourcesOf(program).reverse();
  const input = JSON.stringify(sources.map(([, text]) => text));
  const { success, stdout, stderr } = await runScript(ruby.path, {
    args: [...FLAGS, "-e", script],
    input,
  });
  if (!success) throw new Failure(`Ruby could not check the source: ${stderr.slice(0, 300)}`);

  return (JSON.parse(stdout) as Outline[]).flatMap((outline, index) => {
    const [path, text] = sources[index];
    const lines = text.trimEnd().split("\n");
    if ("methods" in outline) {
      const calls = new Map(outline.calls);
      return outline.methods.map((found) => ({
        ...found,
        comment: commentAt(lines, found.line),
        calledAt: found.owner ? undefined : calls.get(found.name),
      }));
    }
    const { message, byte } = outline.error;
    const line = Math.min(outline.error.line, lines.length);
    const before = new TextEncoder().encode(lines[line - 1]).subarray(0, byte);
    throw syntaxFailure(message.replace(/^syntax error, /, ""), text, {
      path: program.path && path,
      line,
      column: byte === undefined ? undefined : new TextDecoder().decode(before).length + 1,
    });
  });
}

function commentAt(lines: string[], line: number): string {
  let first = line - 1;
  while (first > 0 && /^\s*#/.test(lines[first - 1])) first--;
  return lines.slice(first, line - 1).map((text) => text.replace(/^\s*#+ ?/, "")).join("\n");
}
