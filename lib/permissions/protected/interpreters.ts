import { INTERPRETERS } from "../../../runners/mod.ts";
import { basename, dirname, join, resolve } from "node:path";
import { tryRealPath, tryStat } from "../../files/stat.ts";
import { findProgram, programPath } from "../../sandbox/programs.ts";
import type { Environment } from "./settings.ts";

const PROGRAMS = INTERPRETERS.flatMap(({ programs }) => programs);
const PREFIX_VARIABLES = ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME"];

/**
 * The interpreters that toolkiln may start outside the sandbox, with the libraries that they load.
 * They are found by the layout of their installation, so that checking a scope starts no process.
 */
export function findInterpreterFiles(
  chosen: string[],
  { root, environment }: { root?: string; environment: Environment },
): string[] {
  const path = programPath(root);
  const programs = [...chosen, ...PROGRAMS].flatMap((name) =>
    basename(name) === name ? findProgram(name, path) ?? [] : resolve(name)
  );
  return [
    ...programs.flatMap((program) => [program, tryRealPath(program) ?? program])
      .flatMap(installationOf),
    ...PREFIX_VARIABLES.flatMap((name) => environment[name] || []),
  ];
}

export function installationOf(program: string): string[] {
  const folder = dirname(program);
  const prefix = dirname(folder);
  if (tryStat(join(prefix, "pyvenv.cfg"))) return [prefix];
  // A version manager's shim starts one of the installations that lie beside its folder.
  if (basename(folder) === "shims") return [prefix];
  // On Windows, Python's library lies beside the program.
  const libraries = basename(folder) === "bin"
    ? ["lib", "lib64", "pyvenv.cfg"].map((name) => join(prefix, name))
    : ["Lib", "DLLs"].map((name) => join(folder, name)).filter(tryStat);
  return [program, ...libraries];
}
