import type { JsonObject } from "../lib/json/exact.ts";
import type { Policy } from "../lib/sandbox/sandbox.ts";
import type { Wire } from "./wire.ts";

/** `script` is diy-tools-mcp's Python mode: arguments in `sys.argv[1]`, the result printed. */
export type CallStyle = "object" | "keywords" | "script";

/** A tool's code. */
export interface Program {
  source: string;
  /** Where the source came from, relative to the project. Local imports resolve against it. */
  path?: string;
  /** The captured local imports, by path in the project. Nothing is imported from disk. */
  files: Record<string, string>;
  entryPoint: string;
  callStyle?: CallStyle;
  /** The declared package specs. */
  dependencies: string[];
  keepAlive: boolean;
}

export interface Interpreter {
  /** The real executable, never a version manager's shim. */
  path: string;
  version: string;
  /** Its own files: library, site packages, shared objects. */
  read: string[];
}

export interface LocateOptions {
  /** Nothing in this folder is run or imported to find an interpreter, unless it is `chosen`. */
  project?: string;
  /** The interpreter that the user named. */
  chosen?: string;
  /** A private folder in which to remember a slow search between servers. */
  cache?: string;
}

export interface InspectOptions {
  interpreter: Interpreter;
  /** The declared schema. Without one, it is inferred. */
  schema?: JsonObject;
  /** The source was sent as `code` or `codePath`, so diy-tools-mcp's conventions apply. */
  diy: boolean;
  /** The language was not stated, so source in another language is told so. */
  defaulted: boolean;
}

export interface Inspection {
  /** `program.callStyle` if it was set; absent for languages with one style. */
  callStyle?: CallStyle;
  /** The declared schema, else the inferred one. */
  schema: JsonObject;
  /** The line on which the source calls its own entry point, so that a call would run it twice. */
  calledAt?: number;
}

export interface LaunchContext {
  interpreter: Interpreter;
  /** The tool's own scopes and scratch folder, for a runtime that enforces them as well. */
  policy: Policy;
  /** `kernel`: the sandbox enforces the policy. `runtime`: only the runner does. */
  confinement: "kernel" | "runtime" | "none";
  /** Emptied after each call, unless the tool is kept alive. */
  scratch: string;
  /** The installed dependencies: the parent of `node_modules`, or a site folder. Read-only. */
  packages?: string;
}

export interface ShimLaunch {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** What the shim itself needs, beyond the interpreter's files. */
  read: string[];
  /** Memory that the runtime takes before any tool code runs, added to the cap. */
  overheadMb?: number;
  /** The first bytes sent on the channel: whatever the shim needs to load the program. */
  greeting: string;
  wire: Wire;
}

/** One language. Every method that finds fault with the user's input throws a `Failure`. */
export interface Runner {
  registry?: "npm" | "pypi";
  /** The runtime has permissions of its own, and can do without the kernel's sandbox. */
  confinesItself: boolean;
  /** Tools may start the system's standard programs without declaring `run`. */
  standardPrograms: boolean;
  /** A missing interpreter is a `Failure` that says what to install. */
  locate(search: LocateOptions): Promise<Interpreter>;
  /** Checks syntax, entry point and imports, and reads the signature. Runs none of the source. */
  inspect(program: Program, options: InspectOptions): Promise<Inspection>;
  /**
   * Paths, relative to the project, that the file at `path` may import locally. Those that exist
   * are captured.
   */
  localImports(
    file: { path: string; source: string; entryPath: string },
    interpreter: Interpreter,
  ): Promise<string[]>;
  start(program: Program, setting: LaunchContext): Promise<ShimLaunch>;
}
/** @deprecated */
export type Search = LocateOptions;
/** @deprecated */
export type Inspect = InspectOptions;
/** @deprecated */
export type Setting = LaunchContext;
/** @deprecated */
export type Start = ShimLaunch;
