import { dirname, resolve, sep } from "node:path";
import { Failure } from "../errors/failure.ts";
import { isWithin, realPathOf, routeOf } from "../files/real_path.ts";
import { ownFiles } from "../product/installation.ts";
import type { Project } from "../project/project.ts";
import { programFolders } from "../sandbox/programs.ts";
import type { Protection } from "../sandbox/sandbox.ts";
import { foldName, isGitScope, isProtectedName } from "../sandbox/scopes/names.ts";
import { scratchRoot } from "../sandbox/scratch.ts";
import { findInterpreterFiles } from "./protected/interpreters.ts";
import { findServerFiles } from "./protected/servers.ts";
import { type Environment, findSettings } from "./protected/settings.ts";

/** These show other processes' memory and environment, and the raw disks. */
const SYSTEM = /^\/(proc(\/\d+(\/.*)?)?|dev)$/;

const ADVICE = {
  read: 'Name a subfolder, such as "data/", or the files themselves.',
  write: 'Name another path. The scope "." covers all of the project that is not protected.',
  run: "Name a program that lies elsewhere.",
};

const GIT_ADVICE = 'The scope ".git" lets a tool commit, but never change hooks or settings.';

interface ProtectedPath {
  path: string;
  /** How an error message names it. */
  description: string;
}

interface Sources {
  /** The source files that tools follow. */
  watched(): string[];
  /** The interpreters that the user named. Those on PATH are found here. */
  interpreters: string[];
  /** The default is the server's own. */
  environment?: Environment;
}

/** The paths that no scope may reach. They are looked up on disk once, when first needed. */
export class ProtectedPaths {
  readonly #project: Project;
  readonly #sources: Sources;
  #unreadable?: ProtectedPath[];
  #unwritable?: ProtectedPath[];
  #programFolders?: string[];
  #protection?: Protection;

  constructor(project: Project, sources: Sources) {
    this.#project = project;
    this.#sources = sources;
  }

  /** Throws if the scope can never be granted. `path` is the resolved form of `scope`. */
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
    const folded = foldName(path);
    for (const { path: other, description } of this.#findUnreadable()) {
      if (folded === foldName(other)) refuse(`is ${description}`);
      if (isWithin(folded, foldName(other))) refuse(`holds ${description}`);
      if (isWithin(foldName(other), folded)) refuse(`lies within ${description}`);
    }
    if (kind !== "write") return;
    // A write scope may hold protected paths, which the sandbox leaves out of it. A scope on a
    // repository's `.git` covers only its data, so it is judged by the folder that it lies in.
    const judged = isGitScope(path) ? dirname(path) : path;
    const advice = path.split(sep).includes(".git") ? GIT_ADVICE : ADVICE.write;
    for (const { path: other, description } of this.#findUnwritable()) {
      if (foldName(judged) === foldName(other)) refuse(`is ${description}`, advice);
      if (isWithin(foldName(other), foldName(judged))) refuse(`lies within ${description}`, advice);
    }
    for (const folder of this.#findProgramFolders()) {
      if ([folded, dirname(folded)].includes(foldName(folder))) {
        refuse(`can change the programs in ${folder}, a folder on PATH`);
      }
    }
    const base = [this.#project.root, this.#project.home].find((b) => b && isWithin(b, judged));
    const name = judged.slice(base?.length).split(sep).find(isProtectedName);
    if (name) refuse(`lies within ${name}`, advice);
  }

  /** What the sandbox leaves out of every write scope. The same object is returned each time. */
  get protection(): Protection {
    return this.#protection ??= {
      paths: this.#findUnwritable().map(({ path }) => path),
      programFolders: this.#findProgramFolders(),
      catalog: this.#project.catalog,
      home: this.#project.home,
    };
  }

  #findUnreadable(): ProtectedPath[] {
    return this.#unreadable ??= [
      { path: this.#project.state, description: "toolkiln's state folder" },
      { path: realPathOf(scratchRoot()), description: "other tools' scratch folders" },
    ];
  }

  #findUnwritable(): ProtectedPath[] {
    if (this.#unwritable) return this.#unwritable;
    const { root, catalog } = this.#project;
    const { watched, interpreters, environment = Deno.env.toObject() } = this.#sources;
    const groups: [string, string[]][] = [
      ["the catalog, ", [catalog]],
      ["toolkiln itself, ", ownFiles()],
      ["a watched source file, ", watched()],
      ["an interpreter, ", findInterpreterFiles(interpreters, { root, environment })],
      ["the program of a server, ", findServerFiles(this.#project)],
      ["", findSettings(this.#project, environment)],
    ];
    // Each symlink on the way is protected too, because replacing one changes what is read.
    return this.#unwritable = groups.flatMap(([what, paths]) =>
      [...new Set(paths)].flatMap((named) =>
        routeOf(resolve(named)).map((path) => ({ path, description: what + named }))
      )
    );
  }

  /** toolkiln starts interpreters and installers from these, outside the sandbox. */
  #findProgramFolders(): string[] {
    return this.#programFolders ??= programFolders(this.#project.root).map(realPathOf);
  }
}
