import { dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../../files/real_path.ts";
import { tryRealPath, tryStat } from "../../files/stat.ts";
import type { Project } from "../../project/project.ts";
import { findProgram } from "../../sandbox/programs.ts";
import { registryOf } from "../../upstreams/registry/registry.ts";
import type { Program } from "../../upstreams/registry/server.ts";
import { installationOf } from "./interpreters.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|php|pl|jar|dll)$/i;
/** These make a folder a program, which a launcher runs when it is given the folder. */
const MANIFESTS = ["package.json", "deno.json", "pyproject.toml", "__main__.py", "go.mod"];
/** A script loads its packages from these, in its own folder or one above it. */
const PACKAGE_FOLDERS = ["node_modules", ".venv"];

/** The files from which toolkiln starts the user's other servers, outside the sandbox. */
export function findServerFiles(project: Project): string[] {
  const servers = [...registryOf(project).readIfUsable()?.values() ?? []];
  return servers.flatMap(({ endpoint }) => "url" in endpoint ? [] : filesOf(endpoint, project));
}

function filesOf({ command: [name, ...args], path, cwd }: Program, project: Project): string[] {
  const program = isAbsolute(name) ? name : findProgram(name, path);
  const named = args.map((word) => word.replace(/^--[\w-]+=/, "")).filter(isAbsolute);
  const files = named.filter((file) => SCRIPT.test(file) || tryStat(file)?.isFile);
  const scripts = [...program ? [program] : [], ...files]
    .map((file) => tryRealPath(file) ?? file).filter((file) => SCRIPT.test(file));
  const folders = [
    ...scripts.map(dirname),
    ...named.filter((folder) => MANIFESTS.some((file) => tryStat(join(folder, file)))),
    ...cwd ? [cwd] : [],
  ];
  // To protect all of the project or of the home folder would leave tools nowhere to write.
  const isTooWide = (folder: string): boolean =>
    [project.root, project.home].some((top) => top && isWithin(folder, top));
  return [
    ...program ? installationOf(program) : [],
    ...files,
    ...folders.flatMap((folder) => isTooWide(folder) ? codeDirectlyIn(folder) : folder),
    ...folders.flatMap(packagesFor),
  ];
}

function codeDirectlyIn(folder: string): string[] {
  try {
    return [...Deno.readDirSync(folder)]
      .filter(({ name }) => SCRIPT.test(name) || MANIFESTS.includes(name))
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}

function packagesFor(folder: string): string[] {
  const own = PACKAGE_FOLDERS.map((name) => join(folder, name));
  return folder === dirname(folder) ? own : [...own, ...packagesFor(dirname(folder))];
}
