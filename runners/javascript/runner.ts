import { subprogramCommand } from "../../lib/product/installation.ts";
import type { Program, Runner, Setting, Start } from "../runner.ts";
import { JSON_WIRE } from "../wire.ts";
import { compile } from "./compile.ts";
import type { SourceFile } from "./inspect/parse.ts";
import type { Greeting, ToolFile } from "./messages.ts";
import { permissionsFor } from "./permissions.ts";
import { splitPackage } from "./specifiers.ts";

type Dialect = "typescript" | "javascript";

/** Deno with one Worker and its Node.js layer. */
const OVERHEAD_MB = 96;

function isTyped(path: string): boolean {
  return /\.[cm]?ts$/i.test(path);
}

function entryOf(program: Program, dialect: Dialect): string {
  return program.path?.replaceAll("\\", "/") ?? (dialect === "typescript" ? "tool.ts" : "tool.js");
}

function sourcesOf(program: Program, dialect: Dialect): SourceFile[] {
  const entry = entryOf(program, dialect);
  return Object.entries({ ...program.files, [entry]: program.source }).map(([path, source]) => ({
    path,
    source,
    typed: isTyped(path) || (path === entry && dialect === "typescript"),
  }));
}

function declared(program: Program): string[] {
  return program.dependencies.map((spec) => splitPackage(spec).name);
}

async function start(program: Program, setting: Setting, dialect: Dialect): Promise<Start> {
  const files: Record<string, ToolFile> = {};
  for (const file of sourcesOf(program, dialect)) files[file.path] = await compile(file);
  const closeRoutes = setting.confinement === "runtime";
  const greeting: Greeting = {
    permissions: permissionsFor(setting),
    closeRoutes,
    memoryBytes: closeRoutes ? (setting.policy.memoryMb + OVERHEAD_MB) * 2 ** 20 : undefined,
    files,
    entry: entryOf(program, dialect),
    entryPoint: program.entryPoint,
    keepAlive: program.keepAlive,
    packages: setting.packages,
    dependencies: declared(program),
  };
  return {
    ...subprogramCommand("javascript-host"),
    env: {
      DENO_DISABLE_NODE_SHIM: "1",
      DENO_NO_UPDATE_CHECK: "1",
      DENO_NO_PACKAGE_JSON: "1",
      // A folder that cannot be made keeps Deno's caches in memory, and out of the scratch folder.
      DENO_DIR: `${Deno.execPath()}/none`,
    },
    overheadMb: OVERHEAD_MB,
    greeting: `${JSON.stringify(greeting)}\n`,
    wire: JSON_WIRE,
  };
}

function runner(dialect: Dialect): Runner {
  return {
    registry: "npm",
    confinesItself: true,
    standardPrograms: false,
    locate: () => Promise.resolve({ path: Deno.execPath(), version: Deno.version.deno, read: [] }),
    async inspect(program, { schema }) {
      const { inspect } = await import("./inspect/inspect.ts");
      const tool = {
        files: sourcesOf(program, dialect),
        entry: entryOf(program, dialect),
        entryPoint: program.entryPoint,
        dependencies: declared(program),
      };
      return inspect(tool, schema);
    },
    async localImports({ path, source }) {
      const { localImports } = await import("./inspect/imports.ts");
      return localImports({ path, source, typed: isTyped(path) });
    },
    start: (program, setting) => start(program, setting, dialect),
  };
}

export const typescript: Runner = runner("typescript");
export const javascript: Runner = runner("javascript");
