import { parse as babel, type ParserPlugin } from "@babel/parser";
import type { File, Node } from "@babel/types";
import { Failure } from "../../../lib/errors/failure.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import { syntaxFailure } from "../../diagnostics/syntax_failure.ts";

export interface SourceFile {
  path: string;
  source: string;
  /** It is TypeScript. */
  typed: boolean;
}

export interface Tool {
  files: SourceFile[];
  /** The path of the file that holds the entry point. */
  entry: string;
  entryPoint: string;
  /** It runs as a program, and has no entry point. */
  isCommand: boolean;
  /** The entry point has a parameter for each argument. */
  isPositional: boolean;
  /** The declared package specs. */
  dependencies: string[];
}

type ParseError = SyntaxError & { pos: number; loc: { line: number; column: number } };

/** Mistakes that only a type checker, or only a strict module, would mind. */
const TOLERATED = /^(UnsupportedParameterDecorator|ModuleExportUndefined)$/;

function attempt(
  source: string,
  typed: boolean,
  sourceType: "module" | "commonjs",
): File | ParseError {
  const plugins: ParserPlugin[] = ["decorators", "decoratorAutoAccessors"];
  if (typed) plugins.push("typescript");
  try {
    const file = babel(source, { sourceType, plugins, errorRecovery: true });
    const error = file.errors?.find(({ reasonCode }) => !(typed && TOLERATED.test(reasonCode)));
    return (error ?? file) as File | ParseError;
  } catch (error) {
    if (error instanceof SyntaxError) return error as ParseError;
    throw new Failure("The source is nested too deeply to be checked. Flatten it.");
  }
}

/** Parses an ES module or CommonJS. A syntax error is a `Failure` that shows its line. */
export function parse({ path, source: raw, typed }: SourceFile): File {
  const source = stripBom(raw);
  const asModule = attempt(source, typed, "module");
  if (!(asModule instanceof Error)) return asModule;
  const asScript = attempt(source, typed, "commonjs");
  if (!(asScript instanceof Error)) return asScript;
  const mayBeScript = !/^\s*(import|export)\s/m.test(source) && asScript.pos > asModule.pos;
  const { message, loc } = mayBeScript ? asScript : asModule;
  const isTypeScript = !typed && !(attempt(source, true, "module") instanceof Error);
  const hint = isTypeScript ? ' This is TypeScript: set "language" to "typescript".' : "";
  throw syntaxFailure(message.replace(/ \(\d+:\d+\)$/, "") + hint, source, {
    line: loc.line,
    column: loc.column + 1,
    path: /^tool\.[jt]s$/.test(path) ? undefined : path,
  });
}

/** Lists every node of a tree, parents first. */
export function nodesOf(root: Node): Node[] {
  const nodes = [root];
  const add = (value: unknown): unknown =>
    typeof (value as Node | null)?.type === "string" && nodes.push(value as Node);
  for (const node of nodes) {
    for (const [key, value] of Object.entries(node)) {
      if (/comments$/i.test(key)) continue;
      if (Array.isArray(value)) value.forEach(add);
      else add(value);
    }
  }
  return nodes;
}
