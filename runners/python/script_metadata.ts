import { Failure, messageOf } from "../../lib/errors/failure.ts";
import { stripBom } from "../../lib/text/normalize.ts";

/** What a PEP 723 header declares. */
export interface ScriptMetadata {
  dependencies?: string[];
  "requires-python"?: string;
}

export async function readScriptMetadata(source: string): Promise<ScriptMetadata> {
  if (!source.includes("# /// script")) return {};
  const lines = stripBom(source).split(/\r\n?|\n/).map((line) => line.trimEnd());
  const rest = lines.slice(lines.indexOf("# /// script") + 1 || lines.length);
  const end = rest.findIndex((line) => !/^#( |$)/.test(line));
  const comments = end < 0 ? rest : rest.slice(0, end);
  const block = comments.slice(0, Math.max(0, comments.lastIndexOf("# ///")));
  const { parse } = await import("@decimalturn/toml-patch");
  try {
    const metadata = parse(block.map((line) => line.slice(2)).join("\n"));
    const { dependencies = [], "requires-python": range = "" } = metadata;
    if (Array.isArray(dependencies) && [range, ...dependencies].every(isText)) return metadata;
    throw new Error('"dependencies" must be a list of strings, and "requires-python" a string');
  } catch (error) {
    throw new Failure(`The script's "# /// script" header is not valid: ${messageOf(error)}`);
  }
}

/** A source with no code that asks for the same Python as `source` does. */
export async function requirementOf(source: string): Promise<string> {
  const { "requires-python": range } = await readScriptMetadata(source);
  return range ? `# /// script\n# requires-python = ${JSON.stringify(range)}\n# ///\n` : "";
}

function isText(value: unknown): boolean {
  return typeof value === "string";
}

/** Tells whether a release such as 3.12.4 fits specifiers such as `>=3.10,<3.13`. */
export function satisfies(version: string, specifiers: string): boolean {
  const own = version.split(".").map((part) => parseInt(part));
  return specifiers.split(",").filter((clause) => clause.trim()).every((clause) => {
    const [, operator, release, star] = /^\s*([<>=!~]*)\s*(\d+(?:\.\d+)*)(\.\*)?/.exec(clause) ??
      [];
    if (!release) return false;
    const wanted = release.split(".").map(Number);
    const compare = (length: number): number =>
      Array.from({ length }, (_, at) => (own[at] || 0) - (wanted[at] ?? 0)).find(Boolean) ?? 0;
    const order = compare(star ? wanted.length : 3);
    if (operator === "~=") return order >= 0 && compare(wanted.length - 1) === 0;
    // People write `==3.12` for any 3.12.
    if (operator === "" || operator.startsWith("==")) return compare(wanted.length) === 0;
    if (operator === "!=") return order !== 0;
    return operator.includes(order === 0 ? "=" : order < 0 ? "<" : ">");
  });
}
