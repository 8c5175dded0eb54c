import assert from "node:assert/strict";
import { join } from "node:path";
import { describeFault } from "../../../lib/workers/outcome.ts";
import { open } from "../../support/kiln.ts";
import { scratch } from "../../support/scratch.ts";

/** Runs a script as the user would, and returns what it printed. */
export async function shell(script, cwd, env = {}) {
  const identity = { GIT_AUTHOR_NAME: "A", GIT_AUTHOR_EMAIL: "a@example.com" };
  const { success, stdout, stderr } = await new Deno.Command("bash", {
    args: ["-euc", script],
    cwd,
    env: { ...identity, GIT_COMMITTER_NAME: "A", GIT_COMMITTER_EMAIL: "a@example.com", ...env },
    stdin: "null",
  }).output();
  assert.ok(success, `${script}\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

/** Makes the job's project. Use with `using`. */
export async function prepareProject({ files = {}, prepare, project = "." }) {
  const space = scratch(files);
  for (const [path, text] of Object.entries(files)) {
    if (text.startsWith("#!")) Deno.chmodSync(join(space.project, path), 0o755);
  }
  if (prepare) await shell(prepare, space.project);
  return { ...space, project: join(space.project, project) };
}

export function entryOf({ tool }, space) {
  const fields = typeof tool === "function" ? tool(space) : tool;
  const defaults = { name: "job", description: "An everyday job", timeout_ms: 240_000 };
  return { ...defaults, language: "bash", input_schema: { type: "object" }, ...fields };
}

const WAYS = {
  async call(kiln, entry, context) {
    await kiln.add(entry, context);
    return await kiln.call(entry.name, {}, context);
  },
  async run(kiln, { language, source, permissions }, context) {
    const run = await kiln.approveRun({ language, source, permissions }, {}, context);
    return await run.execute(context);
  },
  async background(kiln, entry, context) {
    await kiln.add(entry, context);
    const id = await kiln.startJob(entry.name, {}, context);
    return (await (await kiln.jobs()).wait(id, { ms: entry.timeout_ms })).outcome;
  },
};

/** Does the job once and checks the outcome. `context.ask` answers each prompt. */
export async function runJob(job, context) {
  using space = await prepareProject(job);
  await using _service = await job.service?.(space);
  await using kiln = open(space);
  const entry = entryOf(job, space);
  assert.ok(!entry.permissions?.unsandboxed);
  const outcome = await WAYS[job.way ?? "call"](kiln, entry, context);
  assert.ok(!outcome.fault, outcome.fault && describeFault(outcome));
  assert.match(outcome.json, job.expect);
  for (const [path, pattern] of Object.entries(job.leaves ?? {})) {
    assert.match(Deno.readTextFileSync(join(space.project, path)), pattern);
  }
}
