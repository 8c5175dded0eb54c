import { stripBom } from "../../lib/text/normalize.ts";
import type { SourceFile } from "./inspect/parse.ts";
import type { ToolFile } from "./messages.ts";
import { splitMap, stripTypes } from "./strip_types.ts";

/** Deno's transpiler leaves these in place, and V8 cannot run them. */
const MAY_DECORATE = /(?:^|[\s({,;=])(?:@[\p{ID_Start}_$(]|accessor\s)/u;
const MAY_ASSIGN_MODULE = /\bexport\s*=|\bimport\s+[\w$]+\s*=/;

/** Makes a file runnable. An ordinary one loads no parser, as a stored tool's first call waits. */
export async function compile({ path, source, typed }: SourceFile): Promise<ToolFile> {
  const code = stripBom(source);
  if (path.endsWith(".json")) return { code };
  if ((/\bclass\b/.test(code) && MAY_DECORATE.test(code)) || MAY_ASSIGN_MODULE.test(code)) {
    const lowered = await lower(path, code, typed);
    if (lowered) return lowered;
  }
  if (!typed) return { code };
  if (!isShallow(code)) return { code, typed };
  try {
    return stripTypes(code, await import("node:module"));
  } catch {
    // The Worker meets the same syntax error, and reports it as the call's.
    return { code, typed };
  }
}

/** Deep nesting overflows the transpiler's native stack, which would end the server. */
function isShallow(code: string): boolean {
  return code.length <= 8_000 && code.split(/[([{<=?]/).length <= 800;
}

async function lower(path: string, code: string, typed: boolean): Promise<ToolFile | undefined> {
  const { nodesOf, parse } = await import("./inspect/parse.ts");
  const nodes = nodesOf(parse({ path, source: code, typed }));
  const has = (...types: string[]): boolean => nodes.some(({ type }) => types.includes(type));
  const assignsModule = has("TSExportAssignment", "TSImportEqualsDeclaration");
  if (!assignsModule && !has("Decorator", "ClassAccessorProperty")) return undefined;
  const { default: ts } = await import("typescript");
  const { outputText } = ts.transpileModule(code, {
    fileName: typed ? "tool.ts" : "tool.js",
    compilerOptions: {
      target: ts.ScriptTarget.ES2024,
      module: ts.ModuleKind.Preserve,
      inlineSourceMap: true,
      // Only the older kind of decorator goes on a parameter.
      experimentalDecorators: nodes.some((node) =>
        (node.type === "Identifier" || node.type === "TSParameterProperty") &&
        node.decorators?.length
      ),
    },
  });
  return splitMap(outputText);
}
