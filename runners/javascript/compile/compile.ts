/*
 * Turns a tool's files into JavaScript. A stored tool's first call waits for this, so the patterns
 * here spare an ordinary file the cost of loading Babel. A false match costs only that time.
 */
import { stripBom } from "../../../lib/text/normalize.ts";
import type { SourceFile, Tool } from "../inspect/parse.ts";
import type { CompiledFile, Greeting } from "../shim/messages.ts";

/** This matches any import, and any export that does not declare a function or a constant. */
const LINKS = /\bimport\b|\bexport\b(?!\s+(default\s+)?(async|function|const)\b)/;

export async function compile(tool: Tool): Promise<Pick<Greeting, "files" | "entryWrapped">> {
  const sources = tool.files.map((file) => ({ ...file, source: stripBom(file.source) }));
  const wrapped = !tool.isCommand && mayCallEntryPoint(tool)
    ? (await import("./wrap_entry.ts")).wrapEntryPoint({ ...tool, files: sources })
    : undefined;
  const files: Record<string, CompiledFile> = {};
  for (const file of sources) {
    files[file.path] = await toJavaScript(file.path === wrapped?.path ? wrapped : file);
  }
  return { files, entryWrapped: wrapped !== undefined };
}

/** The answer is no only if the entry point's name occurs once, where a function is defined. */
function mayCallEntryPoint({ files, entryPoint }: Tool): boolean {
  const [before, after, ...more] = files.map(({ source }) => source).join().split(entryPoint);
  if (after === undefined || more.length > 0) return true;
  const isArrow = /\bconst $/.test(before.slice(-8)) && /^ = (async )?\([^()]*\) =>/.test(after);
  return !isArrow && !before.endsWith("function ");
}

async function toJavaScript(file: SourceFile): Promise<CompiledFile> {
  const { path, source, typed } = file;
  if (path.endsWith(".json")) return { code: source };
  // V8 cannot run decorators yet.
  const mayDecorate = /\bclass\b/.test(source) && /@|\baccessor\b/.test(source);
  if (!mayDecorate) {
    if (!typed) return { code: source };
    const code = await stripTypes(source);
    const needsMore = code === undefined ||
      (LINKS.test(code) && (await import("./type_imports.ts")).mayLinkTypes(file, code));
    if (!needsMore) return { code };
  }
  return (await import("./transpile.ts")).transpile(file);
}

/** Erases types with the runtime's own code. Returns nothing if that is not enough, as for an enum. */
async function stripTypes(source: string): Promise<string | undefined> {
  // Deep nesting would overflow its native stack, and end the server.
  if (source.length > 8_000 || source.split(/[([{<=?]/).length > 800) return undefined;
  const { stripTypeScriptTypes } = await import("node:module");
  try {
    return stripTypeScriptTypes(source);
  } catch {
    return undefined;
  }
}
