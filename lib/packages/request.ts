import type { Interpreter } from "../../runners/runner.ts";

export type Registry = "npm" | "pypi";

/** Exact versions by package name. Where npm needs several of one, they are joined by ` || `. */
export type Pins = Record<string, string>;

export interface InstallRequest {
  registry: Registry;
  specs: string[];
  /** Holds packages to these versions. It never adds one that the specs do not lead to. */
  pinned?: Pins;
  interpreter: Interpreter;
  /** A PyPI package that has no wheel for this interpreter fails the install, and is not built. */
  wheelsOnly?: boolean;
  /** The state folder. */
  state: string;
  /** No installer is taken from this folder. */
  project?: string;
  /** Where the user's registry settings are looked for; by default the server's environment. */
  env?: Record<string, string>;
  signal?: AbortSignal;
  onProgress?(message: string): void;
}

export interface Installed {
  /** The parent of `node_modules`, or a Python site folder. */
  folder: string;
  /** What the folder holds, and for npm also what other systems would need. */
  pinned: Pins;
}

/** What an installer is given. It returns the versions that it chose. */
export interface Installation extends InstallRequest {
  pinned: Pins;
  env: Record<string, string>;
  /** Empty; it becomes the installed folder. */
  target: string;
  /** Holds `target`, and is removed afterwards. */
  work: string;
  /** Kept between installs, for downloads and the like. */
  cache: string;
}
