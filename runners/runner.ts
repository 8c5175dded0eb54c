import type { JsonObject } from "../lib/json/exact.ts";
import type { Policy } from "../lib/sandbox/sandbox.ts";
import type { CommandLine } from "./command/command_line.ts";
import type { Wire } from "./wire.ts";

/**
 * How the entry point gets its arguments: as one object, or each by its name. `script` is the Python
 * mode of diy-tools-mcp, which passes JSON in `sys.argv[1]` and takes what is printed as the result.
 * A `command` has no entry point: it runs as a program, with a command line and standard input.
 */
export type CallStyle = "object" | "keywords" | "script" | "command";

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
  /** It has no code. Each call to its worker brings the program of a run. */
  blank?: true;
}

/** How to run code once, with no inspection in another process. */
export interface RunPlan {
  /** This is set if the call style is known already, and is not the language's usual one. */
  callStyle?: CallStyle;
  /** The program, as a blank worker takes it. Without this, it needs a worker of its own. */
  sent?: object;
}

export interface Interpreter {
  /** The real executable, never a version manager's shim. */
  path: string;
  version: string;
  /** The paths that it must read, such as its standard library and shared objects. */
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
  /** The language is only the default, so a syntax error may suggest another. */
  defaulted: boolean;
  /** The project, whose own packages a tool may import where its declared scopes let it read. */
  project?: { root: string; canRead(path: string): boolean };
}

export interface Inspection {
  /** `program.callStyle` if it was set; absent for languages with one style. */
  callStyle?: CallStyle;
  /** The declared schema, else the inferred one. */
  schema: JsonObject;
  /** How the arguments of a command become words, if its parser could be read. */
  commandLine?: CommandLine;
  /** It was inspected as a command, but only declares things. */
  isLibrary?: boolean;
}

/** What a runner is told about the process that it will start. */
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
  /** The project's root, if the tool runs in one. */
  project?: string;
  /** It runs under an approval that is bound to code, so it may import nothing from the project. */
  sealed?: boolean;
}

/** How to start a shim: the part of a runner that loads and calls the tool, inside the sandbox. */
export interface ShimLaunch {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** What the shim itself needs, beyond the interpreter's files. */
  read: string[];
  /** Memory that the runtime takes before any tool code runs, added to the cap. */
  overheadMb?: number;
  /** The first message to the shim. It is empty if the shim reads the program from files. */
  greeting: string;
  wire: Wire;
}

/** Supports one language. Each method throws a `Failure` if the user's input is wrong. */
export interface Runner {
  /** Where `dependencies` come from. A language without one takes none. */
  registry?: "npm" | "pypi";
  /** The runtime has permissions of its own, and can do without the kernel's sandbox. */
  confinesItself: boolean;
  /** Tools may start the system's standard programs without declaring `run`. */
  standardPrograms: boolean;
  /** Each call has a process or thread that starts from nothing, and not a fork of a warm one. */
  startsEachCall?: boolean;
  /** Finds the interpreter, or throws a `Failure` that says what to install. */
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
  /** Prepares code to run once with these arguments. It runs none of the source. */
  planRun(
    program: Program,
    values: JsonObject,
    options: Omit<InspectOptions, "diy">,
  ): Promise<RunPlan>;
  /** Describes the process that will run the tool. The caller confines and starts it. */
  start(program: Program, setting: LaunchContext): Promise<ShimLaunch>;
}
