import { BUILDS } from "./table/builds.ts";
import { DATA } from "./table/data.ts";
import { EDITS } from "./table/edits.ts";
import { GIT } from "./table/git.ts";
import { MACHINE } from "./table/machine.ts";
import { PACKAGES } from "./table/packages.ts";
import { SERVERS } from "./table/servers.ts";
import { WORKFLOWS } from "./table/workflows.ts";

/**
 * Jobs that people give a coding agent, each declared as a person would at the first try.
 *
 * - `name` says what the job is, and `needs` lists the programs that must be on PATH.
 * - `files` are the project's. Those that start with `#!` are executable.
 * - `prepare` is a Bash script that runs in the project first, unconfined.
 * - `service(space)` starts what the job talks to, and returns it for disposal.
 * - `project` is the folder that the tool works in, if `prepare` made another one.
 * - `tool` holds the entry's fields. It may be a function of the scratch space.
 * - `way` is `run` for code that is not stored, or `background` for a call that becomes a job.
 * - `expect` must match the result as JSON, and `leaves` maps files to patterns for their text.
 */
export const JOBS = [BUILDS, DATA, EDITS, GIT, MACHINE, PACKAGES, SERVERS, WORKFLOWS].flat();
