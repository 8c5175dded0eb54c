import { Failure } from "../../lib/errors/failure.ts";
import { subprogramCommand } from "../../lib/product/installation.ts";
import { COMMAND_WIRE } from "../command/wire.ts";
import type { LaunchContext, Program, Runner, ShimLaunch } from "../runner.ts";
import { JSON_WIRE } from "../wire.ts";
import { compile } from "./compile/compile.ts";
import { glibcVersion } from "./glibc.ts";
import type { Tool } from "./inspect/parse.ts";
import { readInstallRecord } from "./install_record.ts";
import { mayImportFromProject } from "./project_packages.ts";
import type { Greeting, SentCode } from "./shim/messages.ts";
import { exclusionsFor, permissionsFor } from "./permissions.ts";

type Dialect = "typescript" | "javascript";

/** The memory that Deno takes with one Worker and its Node.js layer. */
const OVERHEAD_MB = 96;

/** A blank worker loads this while it waits for its code. */
const STAND_IN = "function main(args) { return args; }";

function isTyped(path: string): boolean {
  return /\.[cm]?ts$/i.test(path);
}

function toolOf(program: Program, dialect: Dialect): Tool {
  const entry = program.path?.replaceAll("\\", "/") ??
    (dialect === "typescript" ? "tool.ts" : "tool.js");
  const files = Object.entries({ ...program.files, [entry]: program.source }).map((
    [path, source],
  ) => ({ path, source, typed: isTyped(path) || (path === entry && dialect === "typescript") }));
  const { entryPoint, dependencies, callStyle } = program;
  return {
    files,
    entry,
    entryPoint,
    dependencies,
    isCommand: callStyle === "command",
    isPositional: callStyle === "keywords",
  };
}

async function start(
  tool: Tool,
  { keepAlive, blank }: Program,
  context: LaunchContext,
): Promise<ShimLaunch> {
  const withoutKernel = context.confinement === "runtime";
  if (withoutKernel && tool.isCommand) {
    throw new Failure(
      "This system has no kernel sandbox, which a command-line program needs, so it was not run. " +
        'Write it as a function, `main(args)`, or give it "permissions": {"unsandboxed": true}.',
      { code: "unavailable" },
    );
  }
  const record = context.packages ? readInstallRecord(context.packages) : undefined;
  const addOns = record?.addOns || mayImportFromProject(blank ? undefined : tool, context);
  const greeting: Greeting = {
    ...tool,
    ...blank
      ? { files: { [tool.entry]: { code: STAND_IN } }, entryWrapped: false }
      : await compile(tool),
    order: tool.isPositional
      ? (await import("./inspect/positional.ts")).argumentOrder(tool)
      : undefined,
    permissions: permissionsFor(context, { addOns }),
    withoutKernel,
    sealed: context.sealed,
    exclusions: withoutKernel ? exclusionsFor(context) : undefined,
    memoryBytes: withoutKernel ? (context.policy.memoryMb + OVERHEAD_MB) * 2 ** 20 : undefined,
    keepAlive,
    blank,
    packages: context.packages,
    glibc: addOns ? glibcVersion() : undefined,
    failedScripts: record?.failedScripts,
  };
  return {
    ...subprogramCommand(tool.isCommand ? "javascript-command" : "javascript-host"),
    env: {
      DENO_DISABLE_NODE_SHIM: "1",
      DENO_NO_UPDATE_CHECK: "1",
      DENO_NO_PACKAGE_JSON: "1",
      // A folder that cannot be made keeps Deno's caches in memory, and out of the scratch folder.
      DENO_DIR: `${Deno.execPath()}/none`,
    },
    overheadMb: OVERHEAD_MB,
    greeting: `${JSON.stringify(greeting)}\n`,
    wire: tool.isCommand ? COMMAND_WIRE : JSON_WIRE,
  };
}

let runInspector: typeof import("./inspect/run.ts") | undefined;

function runner(dialect: Dialect): Runner {
  return {
    registry: "npm",
    confinesItself: true,
    standardPrograms: false,
    startsEachCall: true,
    locate: () => Promise.resolve({ path: Deno.execPath(), version: Deno.version.deno, read: [] }),
    async inspect(program, options) {
      const { inspect } = await import("./inspect/inspect.ts");
      return inspect(toolOf(program, dialect), options);
    },
    async localImports({ path, source }) {
      const { localImports } = await import("./inspect/imports.ts");
      return localImports({ path, source, typed: isTyped(path) });
    },
    async planRun(program, values) {
      const { inspectRun } = runInspector ??= await import("./inspect/run.ts");
      const { tool, order } = inspectRun(toolOf(program, dialect), values);
      const { entry, entryPoint, isCommand } = tool;
      const sent: SentCode = { ...await compile(tool), entry, entryPoint, order };
      return { callStyle: isCommand ? "command" : undefined, sent };
    },
    start: (program, context) => start(toolOf(program, dialect), program, context),
  };
}

export const typescript: Runner = runner("typescript");
export const javascript: Runner = runner("javascript");
