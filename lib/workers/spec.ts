import type { Interpreter, Program, Runner } from "../../runners/runner.ts";

/** What a tool may do, with paths absolute and resolved, and variables with their values. */
export interface Access {
  read: string[];
  write: string[];
  net: string[];
  /** Programs as found on the PATH, so that each is found under the name it was asked for. */
  run: string[];
  env: Record<string, string>;
  /** The user's home folder, for a tool that reaches into it and so must be able to expand `~`. */
  home?: string;
  unsandboxed: boolean;
}

/** All that it takes to start a worker. */
export interface WorkerSpec {
  runner: Runner;
  program: Program;
  interpreter: Interpreter;
  packages?: string;
  /** Without one, the scratch folder. */
  cwd?: string;
  access: Access;
  /** Paths that stay closed even if they lie in a system folder that every tool reads. */
  closed?: string[];
  memoryMb: number;
}

/** One revision of one tool, under one grant. Workers are shared by calls with the same recipe. */
export interface Recipe {
  keepAlive: boolean;
  /** Called whenever a worker starts, so that scopes are checked again. */
  spec(): Promise<WorkerSpec>;
}
