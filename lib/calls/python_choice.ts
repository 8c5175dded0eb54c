import { runnerFor } from "../../runners/mod.ts";
import type { Interpreter, LocateOptions } from "../../runners/runner.ts";
import { findProgram, programPath } from "../sandbox/programs.ts";

/** The minor versions of Python 3 that are looked for by name, newest first. */
const MINORS = Array.from({ length: 15 }, (_, index) => 25 - index);

/** Finds each Python that is on PATH under its version's name, such as `python3.12`. */
export async function findOtherPythons(search: LocateOptions): Promise<Interpreter[]> {
  const runner = await runnerFor("python");
  const path = programPath(search.project);
  const programs = MINORS.flatMap((minor) => findProgram(`python3.${minor}`, path) ?? []);
  // A version manager has a shim for each version, and those that are not in use fail.
  const found = await Promise.allSettled(
    programs.map((chosen) => runner.locate({ ...search, chosen })),
  );
  return found.flatMap((one) => one.status === "fulfilled" ? one.value : []);
}
