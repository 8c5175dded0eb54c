import { basename, dirname, join } from "node:path";
import { tryRealPath, tryStat } from "../../files/stat.ts";
import {
  filesOfPrefix,
  homeFolder,
  listFolder,
  mergeFiles,
  type ProgramFiles,
  unlinked,
} from "./installation.ts";

/*
 * A version manager, such as rustup, pyenv or asdf, puts a stand-in on PATH that starts one of the
 * versions in its store. The manager runs inside the sandbox, so it picks the version as it does in
 * a shell, and no file of the project can steer anything that is unconfined.
 */

const STORES = ["versions", "toolchains", "installs"];
const ROOT_VARIABLES = ["HOME", "ROOT", "DATA_DIR"];
/** A store may sort its versions by language, and a version may unpack into a folder of its own. */
const STORE_DEPTH = 3;

interface Manager {
  name: string;
  root: string;
}

/** The manager's own code, its choice of a default version, and the code of every version. */
export function filesOfManager(program: string): ProgramFiles {
  return mergeFiles(
    findManagers(program).flatMap(({ name, root }) => {
      const within = (names: string[]): string[] => unlinked(names.map((own) => join(root, own)));
      const versions = within(STORES).flatMap((store) => findPrefixes(store, STORE_DEPTH));
      return [
        {
          run: within(["bin", "lib", "libexec", "plugins", "shims", `${name}.d`]),
          read: within(["version", "settings.toml"]),
          list: [...within(STORES), ...versions],
        },
        ...versions.map(filesOfPrefix),
      ];
    }),
  );
}

/** A tool has another home folder, so these tell each manager where it is and what the user chose. */
export function managerVariables(programs: string[]): Record<string, string> {
  return Object.fromEntries(
    programs.flatMap(findManagers).flatMap(({ name, root }) => {
      const prefix = variablePrefix(name);
      const choices = Object.entries(Deno.env.toObject())
        .filter(([key]) => key.startsWith(prefix) && /_(VERSION|TOOLCHAIN)$/.test(key));
      return [...ROOT_VARIABLES.map((key) => [prefix + key, root]), ...choices];
    }),
  );
}

export function isManagerShim(program: string): boolean {
  return basename(dirname(program)) === "shims" && findManagers(program).length > 0;
}

/** A stand-in either lies in the manager's `shims` folder, or is a link to the manager itself. */
function findManagers(program: string): Manager[] {
  const folder = dirname(program);
  const candidates = basename(folder) === "shims"
    ? [{ name: basename(dirname(folder)).replace(/^\./, ""), root: dirname(folder) }]
    : namesOf(program).flatMap((name) => usualRoots(name).map((root) => ({ name, root })));
  return candidates
    .filter(({ root }) => STORES.some((store) => tryStat(join(root, store))?.isDirectory))
    .slice(0, 1);
}

function usualRoots(name: string): string[] {
  const home = homeFolder() ?? "/";
  const data = Deno.env.get("XDG_DATA_HOME") ?? join(home, ".local/share");
  const named = ROOT_VARIABLES.flatMap((key) => Deno.env.get(variablePrefix(name) + key) ?? []);
  return [...named, join(home, `.${name}`), join(data, name)]
    .flatMap((root) => tryRealPath(root) ?? []);
}

/** The names of a program and of the hard links beside it. */
function namesOf(program: string): string[] {
  const { nlink, ino } = tryStat(program) ?? {};
  if (!nlink || nlink === 1 || program.startsWith("/usr/bin/")) return [basename(program)];
  return listFolder(dirname(program))
    .filter((name) => tryStat(join(dirname(program), name))?.ino === ino);
}

function findPrefixes(folder: string, depth: number): string[] {
  if (tryStat(join(folder, "bin"))) return [folder];
  const children = depth > 0 ? listFolder(folder).map((name) => join(folder, name)) : [];
  // A version that was installed elsewhere is linked into the store.
  return children.flatMap((child) => tryRealPath(child) ?? []).flatMap((child) =>
    findPrefixes(child, depth - 1)
  );
}

function variablePrefix(name: string): string {
  return `${name.toUpperCase().replace(/\W/g, "_")}_`;
}
