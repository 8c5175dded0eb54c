import { basename, dirname, join } from "node:path";
import { isWithin } from "../../files/real_path.ts";
import { tryRealPath, tryStat } from "../../files/stat.ts";

/** Real paths. What can be run can also be read. */
export interface ProgramFiles {
  run: string[];
  read: string[];
  /** Folders whose names may be listed, though not every file in them may be read. */
  list?: string[];
}

export const NO_FILES: ProgramFiles = { run: [], read: [] };

/** The folders of an installation that hold code. A compiler's target has one too. */
const CODE_FOLDER = /^(s?bin|lib(32|64|exec)?|include|share|boot|\w+-\w+-(linux|darwin).*)$/;
const SHARED_PREFIXES = ["/", "/usr", "/usr/local", "/opt", "/opt/homebrew"];
const INSTALLATIONS_FOLDER = /\/(versions|installs|toolchains|Cellar)$/;
const MAX_SETTINGS_DEPTH = 4;

/**
 * The files that came with a program, told from where it is installed. These are its helpers, its
 * libraries and its data, and never the folders in which a user keeps settings, logins or state.
 */
export function filesInstalledWith(program: string, project: string): ProgramFiles {
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (modules) return { run: [modules], read: [] };
  const [, prefix, name] = /^(.*)\/(?:s?bin|libexec)\/([^/]+)$/.exec(program) ?? [];
  if (isWithin(project, program)) return filesOfVenv(program);
  if (!name) return isApplicationFolder(dirname(program)) ? runOnly(dirname(program)) : NO_FILES;
  // There, `share` and `lib` hold the user's own data.
  if (prefix === homeFolder() || prefix === `${homeFolder()}/.local`) return NO_FILES;
  // A checkout is somebody's work, and a shared prefix holds many programs.
  const isShared = SHARED_PREFIXES.includes(prefix || "/") || liesInCheckout(prefix);
  return isShared ? filesNamedFor(name, prefix) : filesOfPrefix(prefix);
}

/** A version manager may be a checkout itself, so the search stops at its folder of installations. */
function liesInCheckout(prefix: string): boolean {
  const home = homeFolder();
  for (let at = prefix; at !== home && at !== dirname(at); at = dirname(at)) {
    if (INSTALLATIONS_FOLDER.test(at)) return false;
    if (tryStat(`${at}/.git`)) return true;
  }
  return false;
}

/** A virtual environment's Python is a symlink, which finds the environment by where it lies. */
export function filesOfVenv(program: string): ProgramFiles {
  const prefix = tryRealPath(dirname(dirname(program)));
  return prefix && tryStat(`${prefix}/pyvenv.cfg`) ? filesOfPrefix(prefix) : NO_FILES;
}

/** The code of an installation that has a folder to itself, such as /usr/local/go. */
export function filesOfPrefix(prefix: string): ProgramFiles {
  const names = listFolder(prefix);
  // Only a release that is marked as one keeps its own code in `src` and `pkg`. Elsewhere, as in
  // ~/go, those hold the user's sources and downloads.
  const isRelease = names.includes("VERSION");
  const release = isRelease ? ["VERSION", "src", "go.env"] : [];
  const within = (some: string[]): string[] => unlinked(some.map((name) => join(prefix, name)));
  return {
    run: within(names.filter((name) => CODE_FOLDER.test(name) || (isRelease && name === "pkg"))),
    read: [
      ...within([...release, "release", "pyvenv.cfg"]),
      ...publicSettings(join(prefix, "conf"), prefix),
    ],
  };
}

export function mergeFiles(all: ProgramFiles[]): ProgramFiles {
  const gather = (key: keyof ProgramFiles): string[] => all.flatMap((files) => files[key] ?? []);
  return { run: gather("run"), read: gather("read"), list: gather("list") };
}

export function homeFolder(): string | undefined {
  return tryRealPath(Deno.env.get("HOME") ?? "/");
}

export function listFolder(folder: string): string[] {
  try {
    return [...Deno.readDirSync(folder)].map(({ name }) => name);
  } catch {
    return [];
  }
}

/** Keeps the paths that exist. A symlink is left out, because it could lead anywhere. */
export function unlinked(paths: string[]): string[] {
  return paths.filter((path) => tryRealPath(path) === path);
}

function filesNamedFor(name: string, prefix: string): ProgramFiles {
  const under = (folder: string): string[] =>
    [name, `${name}-core`].map((own) => `${prefix}/${folder}/${own}`);
  // A distribution's launcher reads its flags from the files in this folder.
  const flags = prefix === "/usr" ? unlinked([`/etc/${name}.d`]) : [];
  return {
    run: unlinked([...under("libexec"), ...under("lib")]),
    read: [
      ...unlinked([...under("share"), `${prefix}/lib`, `${prefix}/etc/${name}config`]),
      ...flags.flatMap((folder) => publicSettings(folder, "/etc")),
    ],
    list: flags,
  };
}

/** Lists the files that every user may read, because one that holds a password is not among them. */
function publicSettings(path: string, prefix: string, depth = MAX_SETTINGS_DEPTH): string[] {
  const real = tryRealPath(path);
  const info = real && (isWithin(prefix, real) || isWithin("/etc", real)) && tryStat(real);
  if (!info || !(info.mode! & 0o004) || depth < 0) return [];
  if (!info.isDirectory) return [real];
  return listFolder(real).flatMap((name) => publicSettings(join(real, name), prefix, depth - 1));
}

/** A browser, for one, lies among its own libraries and resources, with no `bin` folder. */
function isApplicationFolder(folder: string): boolean {
  const home = homeFolder() ?? "/";
  const isUsersOwn = isWithin(folder, home) || dirname(folder) === home || dirname(folder) === "/";
  return !isUsersOwn && !basename(folder).startsWith(".") && !tryStat(`${folder}/.git`) &&
    listFolder(folder).some((name) => /^lib.*\.(so|dylib)$/.test(name));
}

function runOnly(folder: string): ProgramFiles {
  return { run: [folder], read: [] };
}
