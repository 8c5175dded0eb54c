import { launch, makeScratch } from "../../lib/sandbox/mod.ts";
import { startTree } from "../../lib/sandbox/lifetime/tree.ts";

export const LINUX = Deno.build.os === "linux";

/**
 * Starts `words` in the sandbox, with no runner. Use with `await using`. Options: any field of
 * Policy or Launch, and `backend` with `confined` to choose one.
 */
export async function start([command, ...args], options = {}) {
  const {
    backend,
    confined = true,
    cwd,
    env,
    unsandboxed = false,
    mergeOutput = false,
    protection,
    recorder,
    ...policy
  } = options;
  const scratch = await makeScratch();
  const heard = { channel: "", stdout: "", stderr: "", refusals: [] };
  const hear = (name) => (chunk) => heard[name] += new TextDecoder().decode(chunk);
  const listener = {
    channel: hear("channel"),
    stdout: hear("stdout"),
    stderr: hear("stderr"),
    refused: (refusal) => heard.refusals.push(refusal),
  };
  const nothing = { read: [], write: [], run: [], net: [], standardPrograms: true };
  const plan = {
    command,
    args,
    env: { PATH: "/usr/bin:/bin", HOME: scratch, TMPDIR: scratch, ...env },
    cwd: cwd ?? scratch,
    scratch,
    policy: { ...nothing, memoryMb: 512, processes: 64, ...policy },
    unsandboxed,
    mergeOutput,
    protection,
    recorder,
  };
  const tree =
    await (backend ? startTree(plan, listener, { backend, confined }) : launch(plan, listener));
  tree.setBusy(true);
  await tree.beginCall();
  return Object.assign(heard, {
    tree,
    scratch,
    async [Symbol.asyncDispose]() {
      tree.kill();
      await tree.ended;
    },
  });
}

export async function finish(words, options) {
  const started = await start(words, options);
  return Object.assign(started, { exit: await started.tree.ended });
}

export const bash = (script, ...args) => ["/bin/bash", "-c", script, "bash", ...args];

export function exists(path) {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}
