import { dirname, join, resolve, sep } from "node:path";
import type { Project } from "../project/project.ts";
import { Failure } from "../errors/failure.ts";
import { programFolders } from "../sandbox/programs.ts";
import { scratchRoot } from "../sandbox/scratch.ts";
import { ownFiles } from "../product/installation.ts";
import { isWithin, realPathOf } from "../files/real_path.ts";
import { ABSENT, fingerprintOf } from "../files/fingerprint.ts";

/** Whoever can write one of these can run code as the user, or give themselves wider flags. */
const NAMES = [
  ...[".git", ".gitconfig", ".ssh", ".envrc", ".npmrc"],
  ...[".mcp.json", ".claude", ".claude.json", ".codex", ".cursor", ".gemini", ".codeium"],
  ...[".vscode", ".idea", ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout"],
  ...[".bash_aliases", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cshrc"],
  ...[".tcshrc", ".kshrc", ".login"],
];
const IN_HOME = [
  ...[".config/fish", ".config/git", ".config/pip", ".config/uv", ".config/nushell", ".pip"],
  ...[".config/autostart", ".config/systemd", "Library/LaunchAgents"],
  ...[".config", "Library/Application Support", "AppData/Roaming"].flatMap((folder) =>
    ["Claude", "Code", "Cursor"].map((client) => `${folder}/${client}`)
  ),
];
/** Other processes' memory and environment, and the raw disks. */
const SYSTEM = /^\/(proc(\/\d+(\/.*)?)?|dev)$/;

const fold = Deno.build.os === "linux"
  ? (path: string): string => path
  : (path: string): string => path.toLowerCase();

const ADVICE = {
  read: 'Name a subfolder, such as "data/", or the files themselves.',
  write: 'Name a subfolder, such as "out/", or the files themselves.',
  run: "Name a program that lies elsewhere.",
};

export function isProtectedName(name: string): boolean {
  return NAMES.includes(fold(name));
}

interface Guarded {
  path: string;
  what: string;
}

/** The paths that no scope may reach. Each is looked up on disk once, when first needed. */
export class ProtectedPaths {
  readonly #project: Project;
  readonly #watched: () => string[];
  readonly #interpreters: string[];
  #unreadable?: Guarded[];
  #unwritable?: Guarded[];
  #programs?: string[];

  constructor(project: Project, also: { watched: () => string[]; interpreters: string[] }) {
    this.#project = project;
    this.#watched = also.watched;
    this.#interpreters = also.interpreters;
  }

  /** `path` is the resolved form of `scope`. */
  check(kind: keyof typeof ADVICE, scope: string, path: string): void {
    const refuse = (why: string, advice = ADVICE[kind]): never => {
      const leads = path === scope ? "" : ` (${path})`;
      throw new Failure(
        `The ${kind} scope ${JSON.stringify(scope)}${leads} ${why}, which is protected. ${advice}`,
      );
    };
    if (SYSTEM.test(path)) {
      refuse("shows other processes or the raw disks", 'Only "unsandboxed" gives it.');
    }
    const guarded = [...this.#closed(), ...(kind === "write" ? this.#readOnly() : [])];
    for (const { path: other, what } of guarded) {
      if (fold(path) === fold(other)) refuse(`is ${what}`);
      if (isWithin(fold(path), fold(other))) refuse(`holds ${what}`);
      if (isWithin(fold(other), fold(path))) refuse(`lies within ${what}`);
    }
    if (kind !== "write") return;
    // toolkiln starts interpreters and installers from these, outside the sandbox.
    for (const folder of this.#programs ??= programFolders(this.#project.root).map(realPathOf)) {
      const reaches = isWithin(fold(path), fold(folder)) || fold(dirname(path)) === fold(folder);
      if (reaches) refuse(`can change the programs in ${folder}, a folder on PATH`);
    }
    const base = [this.#project.root, this.#project.home].find((b) => b && isWithin(b, path));
    const name = path.slice(base?.length).split(sep).find(isProtectedName);
    if (name) refuse(`lies within ${name}`);
  }

  #closed(): Guarded[] {
    return this.#unreadable ??= [
      { path: this.#project.state, what: "toolkiln's state folder" },
      { path: realPathOf(scratchRoot()), what: "other tools' scratch folders" },
    ];
  }

  #readOnly(): Guarded[] {
    if (this.#unwritable) return this.#unwritable;
    const { root, home, catalog } = this.#project;
    const environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].map((name) => Deno.env.get(name) ?? "");
    const groups: [string, string[]][] = [
      ["the catalog", [catalog]],
      ["toolkiln itself", ownFiles()],
      ["a watched source file", this.#watched()],
      [
        "an interpreter",
        [...this.#interpreters.map(installationOf), ...environments].filter(Boolean),
      ],
      ["", root ? [...NAMES.map((name) => join(root, name)), ...gitFolder(root)] : []],
      ["", [...NAMES, ...IN_HOME].map((name) => join(home, name))],
    ];
    // A link is protected as well as what it leads to: replacing either changes what is read.
    return this.#unwritable = groups.flatMap(([what, paths]) =>
      paths.flatMap((path) =>
        [...new Set([resolve(path), realPathOf(resolve(path))])].map((form) => ({
          path: form,
          what: what ? `${what}, ${path}` : path,
        }))
      )
    );
  }
}

/** A virtual environment's settings and packages decide what its interpreter runs. */
function installationOf(interpreter: string): string {
  const top = dirname(dirname(resolve(interpreter)));
  return fingerprintOf(join(top, "pyvenv.cfg")) === ABSENT ? interpreter : top;
}

/** In a worktree or a submodule, `.git` is a file that names the real folder. */
function gitFolder(root: string): string[] {
  const file = join(root, ".git");
  try {
    const named = /^gitdir: (.+)/.exec(Deno.readTextFileSync(file));
    // A worktree's folder lies in its repository's, whose settings and hooks it uses.
    const folder = named && resolve(dirname(file), named[1].trim());
    return folder ? [folder.replace(/[\\/]worktrees[\\/][^\\/]+$/, "")] : [];
  } catch {
    return [];
  }
}
