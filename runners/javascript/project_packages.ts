import { dirname, join } from "node:path";
import { isWithin } from "../../lib/files/real_path.ts";
import { isFolder } from "../../lib/files/stat.ts";
import type { LaunchContext } from "../runner.ts";
import type { Tool } from "./inspect/parse.ts";
import { isDeclared, splitPackage } from "./specifiers.ts";

const IMPORTED_NAME = /\b(?:from|import|require)[\s(]{0,80}["'`]([@\w][^"'`\s]{0,255})/g;

/** Lists the project's `node_modules` folders that Node would search for the tool's file `from`. */
function searchedFolders(from: string, root: string): string[] {
  const folders = [];
  for (let at = dirname(join(root, from)); isWithin(root, at); at = dirname(at)) {
    folders.push(join(at, "node_modules"));
    if (at === root) break;
  }
  return folders.filter(isFolder);
}

/** Returns the `node_modules` folder of the project in which a package lies, if any has it. */
export function findInProject(specifier: string, from: string, root: string): string | undefined {
  const { name } = splitPackage(specifier);
  return searchedFolders(from, root).find((folder) => isFolder(join(folder, name)));
}

/**
 * Tells whether a tool may import a package of the project. A stored tool's first call waits for
 * this, so it parses nothing. A false match only lets the tool load add-ons under the kernel's rules.
 * A worker that is started before its code is known has no `tool`.
 */
export function mayImportFromProject(
  tool: Tool | undefined,
  { project, policy, sealed }: LaunchContext,
): boolean {
  const scopes = [...policy.read, ...policy.write];
  const isReadable = (folder: string): boolean =>
    scopes.some((scope) => isWithin(scope, folder) || isWithin(folder, scope));
  if (sealed || project === undefined || !isReadable(project)) return false;
  if (!tool) return searchedFolders("tool.js", project).some(isReadable);
  return tool.files.some(({ path, source }) =>
    new Set(source.matchAll(IMPORTED_NAME).map(([, name]) => name)).values().some((name) => {
      const folder = !isDeclared(name, tool.dependencies) && findInProject(name, path, project);
      return folder && isReadable(folder);
    })
  );
}
