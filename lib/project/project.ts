import { basename, dirname, isAbsolute, join } from "node:path";
import { messageOf, UsageFailure } from "../errors/failure.ts";
import { isWithin, realPathOf } from "../files/real_path.ts";
import { ABSENT, fingerprintOf } from "../files/fingerprint.ts";
import { findMainCheckout } from "../git/repository.ts";

const CATALOG_FILE = "toolkiln.jsonc";

/** Where a project's files are. Each path is absolute, with the symlinks in its folders resolved. */
export interface Project {
  /** The project folder. The personal catalog has none. */
  root?: string;
  catalog: string;
  home: string;
  /** The state folder. */
  state: string;
  /** This catalog's own folder within the state folder. */
  projectState: string;
  /** For a linked Git worktree, the checkout whose trust, approvals and secrets it shares. */
  mainCheckout?: Project;
  /** It is served to other machines, whose users must not get this user's personal tools. */
  shared?: boolean;
}

type Folders = Pick<Project, "home" | "state" | "shared">;
type Env = (name: string) => string | undefined;

/** Chooses the catalog and the state folder. Writes nothing. */
export function findProject(
  { projectDir, personal }: { projectDir?: string; personal?: boolean },
  env: Env = (name) => Deno.env.get(name),
): Project {
  if (personal && projectDir !== undefined) {
    throw new UsageFailure("--personal and --project-dir choose different catalogs. Pass one.");
  }
  const home = homeFolder(env);
  const state = stateFolder(home, env);
  const root = personal ? undefined : rootFrom(startFolder(projectDir, home, env), home);
  if (isWithin(state, home) || root && (isWithin(root, state) || isWithin(state, root))) {
    const other = isWithin(state, home) ? `the home folder ${home}` : `the project ${root}`;
    throw new UsageFailure(
      `The state folder ${state} overlaps ${other}. It holds approvals and secrets, so ` +
        "set TOOLKILN_HOME to a folder of its own, outside the project.",
    );
  }
  if (!root) return personalProject({ home, state });
  const main = findMainCheckout(root);
  const mainCheckout = main === undefined ? undefined : projectAt(main, { home, state });
  return Object.assign(projectAt(root, { home, state }), { mainCheckout });
}

/** The user's personal catalog, in the state folder. A shared project gets an empty one. */
export function personalProject({ home, state, shared }: Folders): Project {
  const [catalog, folder] = shared ? ["none.jsonc", "none"] : [CATALOG_FILE, "personal"];
  return { catalog: join(state, catalog), home, state, projectState: join(state, folder) };
}

function projectAt(root: string, { home, state }: Folders): Project {
  let projectState: string | undefined;
  return {
    root,
    catalog: join(root, CATALOG_FILE),
    home,
    state,
    // This is computed on first use, so that a server need not load node:crypto to start.
    get projectState(): string {
      return projectState ??= join(state, "projects", folderNameFor(root));
    },
  };
}

function folderNameFor(root: string): string {
  const digest = process.getBuiltinModule("node:crypto").hash("sha256", root);
  return `${basename(root).replace(/[^\w-]/g, "_").slice(0, 32)}-${digest.slice(0, 32)}`;
}

function homeFolder(env: Env): string {
  const named = env(Deno.build.os === "windows" ? "USERPROFILE" : "HOME");
  return realPathOf(named || process.getBuiltinModule("node:os").homedir() || "/");
}

function stateFolder(home: string, env: Env): string {
  const chosen = env("TOOLKILN_HOME");
  if (chosen) return expand(chosen, "TOOLKILN_HOME", home);
  const under = (variable: string, usual: string): string => {
    const named = env(variable) ?? "";
    return isAbsolute(named) ? named : join(home, usual);
  };
  const parent = Deno.build.os === "darwin"
    ? join(home, "Library/Application Support")
    : Deno.build.os === "windows"
    ? under("LOCALAPPDATA", "AppData/Local")
    : under("XDG_STATE_HOME", ".local/state");
  return realPathOf(join(parent, "toolkiln"));
}

function startFolder(flag: string | undefined, home: string, env: Env): string {
  if (flag === "") throw new UsageFailure("--project-dir is empty. Name a folder.");
  const variable = env("CLAUDE_PROJECT_DIR");
  const origin = flag ? "--project-dir" : variable ? "CLAUDE_PROJECT_DIR" : "The working directory";
  const named = flag || variable;
  try {
    const folder = named ? expand(named, origin, home) : Deno.realPathSync(".");
    if (!Deno.statSync(folder).isDirectory) throw new Error(`${folder} is a file`);
    return folder;
  } catch (error) {
    if (error instanceof UsageFailure) throw error;
    throw new UsageFailure(
      `${origin} is not a folder: ${messageOf(error)}. Pass --project-dir with one that exists.`,
    );
  }
}

/** Clients pass arguments without a shell, so `~` and variables arrive as they were typed. */
function expand(path: string, origin: string, home: string): string {
  if (/\$\{.*\}/.test(path)) {
    throw new UsageFailure(
      `${origin} is ${JSON.stringify(path)}, with a variable that the client did not expand. ` +
        "Write the path out in full.",
    );
  }
  return realPathOf(path.replace(/^~(?=$|[\\/])/, () => home));
}

function rootFrom(start: string, home: string): string | undefined {
  for (let folder = start; folder !== home && folder !== dirname(folder);) {
    if (fingerprintOf(join(folder, ".git")) !== ABSENT) return folder;
    folder = dirname(folder);
  }
  return isWithin(start, home) || start === dirname(start) ? undefined : start;
}
