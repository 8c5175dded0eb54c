import type { File } from "@babel/types";
import { parse, type SourceFile } from "../inspect/parse.ts";
import { referencesTo } from "../inspect/references.ts";

/**
 * Tells whether a file may import or export a name that is only a type. TypeScript drops those, but
 * erasing types leaves them in `stripped`, where they would fail to link.
 */
export function mayLinkTypes(file: SourceFile, stripped: string): boolean {
  let tree: File;
  try {
    tree = parse({ ...file, source: stripped, typed: false });
  } catch {
    // It exports a type, whose declaration is now gone.
    return true;
  }
  const { body } = tree.program;
  const code = { ...tree.program, body: body.filter(({ type }) => type !== "ImportDeclaration") };
  const isValue = (name: string): boolean =>
    referencesTo(code, name).length > 0 &&
    file.source.split(name).length === stripped.split(name).length;
  return body.some((node) =>
    node.type === "ImportDeclaration"
      ? node.specifiers.length === 0 || !node.specifiers.every(({ local }) => isValue(local.name))
      : node.type === "ExportDefaultDeclaration" && node.declaration.type === "Identifier" &&
        referencesTo(code, node.declaration.name).length === 1
  );
}
