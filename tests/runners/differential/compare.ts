import assert from "node:assert/strict";
import { dirname, isAbsolute, join } from "node:path";
import { parseExact, stringifyExact } from "../../../lib/json/exact.ts";
import { findProgram } from "../../../lib/sandbox/programs.ts";
import { describeFault } from "../../../lib/workers/outcome.ts";
import { load } from "../../support/runner.ts";
import { lacks, lacksLanguage } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";

const PATH = Deno.env.get("PATH") ?? "";

/**
 * Makes a test of each program. It is called as a tool in one folder and run by a new interpreter
 * process in a twin folder. After every call, both must have the same result and the same files.
 *
 * `reference` says how to run a program without toolkiln:
 * - `command`: the interpreter, with any flags. It is given the script and the arguments as JSON.
 * - `file`: the script's name. It lies outside both folders.
 * - `script(source, args)`: the source, plus the lines that call `main` and write its result as
 *   JSON to the file that $RESULT_FILE names.
 * - `resultOf(stdout)`: the result, for a language that prints it.
 *
 * `programs` maps a title to a source, or to an object with:
 * - `source`
 * - `calls`: the arguments of each call. The default is three calls with none.
 * - `files`: what both folders hold at the start.
 * - `run`: the names of granted programs.
 * - `env`: granted variables. `freshEnv` is for the reference alone, such as PYTHONPATH.
 * - `fails`: some call must fail on both sides. Without it, every call must succeed.
 * - `logs`: the logs must be equal too.
 * - `options`: further options of `load`. `ignore` skips the test.
 *
 * A program may also be a function that returns such an object, if it needs setting up.
 */
export function compareWithFresh(language, reference, programs) {
  const [program] = reference.command;
  const missing = lacksLanguage(language) || (!isAbsolute(program) && lacks(program));
  for (const [title, row] of Object.entries(programs)) {
    const ignore = missing || Boolean(row.ignore) || (row.run ?? []).some(lacks);
    Deno.test({ name: `${language}: ${title}`, ignore }, async () => {
      const program = typeof row === "function" ? await row() : row;
      await compare(language, reference, program.source ? program : { source: program });
    });
  }
}

async function compare(language, reference, program) {
  const { source, calls = [{}, {}, {}], files = {}, run = [], env = {}, options } = program;
  using ours = scratch(files);
  using theirs = scratch(files);
  for (const { project } of [ours, theirs]) Deno.removeSync(join(project, ".git"));
  // A folder's scope leaves its credential files out, so a program's own is named.
  const scopes = [ours.project, ...".env" in files ? [join(ours.project, ".env")] : []];
  const access = {
    read: scopes,
    write: scopes,
    run: run.map((name) => findProgram(name, PATH)),
    env,
    ...options?.access,
  };
  await using tool = await load(language, source, { ...options, cwd: ours.project, access });

  let failed = false;
  for (const [index, args] of calls.entries()) {
    const expected = await runFresh(reference, { ...program, args, space: theirs });
    const outcome = await tool.call(args);
    const left = filesIn(ours.project);
    const report = outcome.fault ? describeFault(outcome) : outcome.logs;
    const context = `Call ${index + 1}.\nThe tool: ${report}\nThe reference: ${expected.logs}`;
    assert.equal(!outcome.fault, expected.success, context);
    assert.ok(expected.success || program.fails, context);
    failed ||= !expected.success;
    assert.deepEqual(
      { call: index + 1, result: outcome.result, files: left },
      { call: index + 1, result: expected.result, files: filesIn(theirs.project) },
    );
    if (program.logs) assert.equal(outcome.logs, expected.logs);
  }
  assert.equal(failed, Boolean(program.fails), "No call failed.");
}

async function runFresh(reference, { source, args, space, env, freshEnv }) {
  const script = join(space.root, reference.file);
  const resultFile = join(space.root, "result.json");
  const home = Deno.makeTempDirSync({ dir: dirname(script) });
  Deno.writeTextFileSync(script, reference.script(source, args));
  Deno.writeTextFileSync(resultFile, "null");
  const [command, ...flags] = reference.command;
  const output = await new Deno.Command(command, {
    args: [...flags, script, stringifyExact(args)],
    cwd: space.project,
    stdin: "null",
    clearEnv: true,
    env: {
      ...{ PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8", NO_COLOR: "1" },
      ...{ RESULT_FILE: resultFile, ...env, ...freshEnv },
    },
  }).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((b) => new TextDecoder().decode(b));
  const logs = reference.resultOf ? stderr : stdout + stderr;
  if (!output.success) return { success: false, logs };
  const read = reference.resultOf ?? (() => parseExact(Deno.readTextFileSync(resultFile)));
  return { success: true, result: read(stdout), logs };
}

/** Maps each path beneath `folder` to its mode and bytes, or to its target if it is a link. */
function filesIn(folder, prefix = "") {
  const found = {};
  for (const { name, isDirectory, isSymlink, isFile } of Deno.readDirSync(folder)) {
    const path = join(folder, name);
    const mode = (Deno.lstatSync(path).mode & 0o777).toString(8);
    const bytes = isFile ? new TextDecoder("latin1").decode(Deno.readFileSync(path)) : "";
    found[prefix + name] = isSymlink ? `-> ${Deno.readLinkSync(path)}` : `${mode} ${bytes}`;
    if (isDirectory) Object.assign(found, filesIn(path, `${prefix}${name}/`));
  }
  return found;
}
