import type { Interpreter, Program, Runner } from "../../runners/runner.ts";
import type { Protection } from "../sandbox/sandbox.ts";
import type { BoundSecret } from "../network/binding.ts";
import type { Access } from "../permissions/access.ts";
import type { JournalAccess } from "../changes/store.ts";

/** All that it takes to start a worker. */
export interface WorkerSpec {
  runner: Runner;
  program: Program;
  interpreter: Interpreter;
  packages?: string;
  /** The default is the scratch folder. */
  cwd?: string;
  access: Access;
  /** It may import only what was captured with it or installed for it. */
  sealed?: boolean;
  /** Paths that stay closed even if they lie in a system folder that every tool reads. */
  closed?: string[];
  /** The folder that lasts between calls, for a tool that asked for one. */
  cache?: string;
  memoryMb: number;
  /** The secrets for which `access.env` holds placeholders. */
  boundSecrets?: BoundSecret[];
  /** Only a tool with write scopes has this. */
  protection?(): Protection;
  /** Only a tool with write scopes has this, and only where changes can be recorded. */
  journal?: JournalAccess;
}

/** One revision of one tool under one approval. Calls that pass the same object share workers. */
export interface PoolConfig {
  keepAlive: boolean;
  /** This is called whenever a worker starts, so that scopes are checked again. */
  spec(): Promise<WorkerSpec>;
}
