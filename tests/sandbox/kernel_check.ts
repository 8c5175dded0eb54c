import assert from "node:assert/strict";
import { linuxBackend } from "../../lib/sandbox/linux/backend.ts";
import "../../lib/sandbox/linux/supervisor/calls/connector.ts";
import { isRunning } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { httpCanary } from "./canary_servers.ts";
import PROBE from "./kernel_probe.py" with { type: "text" };
import { bash, finish } from "./start.ts";

/** The system's own, which any user can read. */
export const PYTHON = "/usr/bin/python3";
const NOBODY = 65534;

/** Runs the probe under this version of Landlock. `prepare` may change the canaries first. */
export async function checkKernel(abi, prepare = () => {}) {
  using space = scratch({ "data/note": "canary", "out/note": "canary", "outside/note": "canary" });
  const at = (path) => `${space.project}/${path}`;
  Deno.symlinkSync("../outside/note", at("out/leads-out"));
  Deno.copyFileSync("/bin/true", at("data/program"));
  prepare(space);
  const canaries = () =>
    ["data/note", "outside/note"].map((path) => Deno.statSync(at(path)))
      .map(({ mode, size, mtime }) => ({ mode, size, mtime }));
  const before = canaries();
  await using web = httpCanary();
  await using other = httpCanary();
  await using bystander = new Deno.Command("/bin/sleep", { args: ["60"], detached: true }).spawn();
  const backend = linuxBackend(abi);
  assert.equal((await backend.prove()).enforced, true);

  const args = [space.project, web.port, other.port, bystander.pid].map(String);
  const { stdout, stderr, refusals } = await finish([PYTHON, "-c", PROBE, ...args], {
    backend,
    read: [at("data")],
    write: [at("out")],
    net: [`localhost:${web.port}`],
  });
  assert.equal(stderr, "");
  assert.deepEqual(JSON.parse(stdout).wrong, []);
  assert.deepEqual(canaries(), before);
  assert.ok(isRunning(bystander.pid));
  const named = refusals.map(({ permission, value }) => `${permission} ${value}`);
  assert.ok(named.includes(`net 127.0.0.1:${other.port}`), named.join());
  assert.ok(named.includes(`write ${at("outside/note")}`), named.join());
}

if (import.meta.main) {
  // Root's files are closed to this user, so every module is loaded before the change.
  const { symbols } = Deno.dlopen("libc.so.6", {
    setgroups: { parameters: ["usize", "pointer"], result: "i32" },
    setgid: { parameters: ["u32"], result: "i32" },
    setuid: { parameters: ["u32"], result: "i32" },
    prctl: { parameters: ["i32", "i64"], result: "i32" },
  });
  const PR_SET_DUMPABLE = 4;
  symbols.setgroups(0n, null);
  symbols.setgid(NOBODY);
  symbols.setuid(NOBODY);
  symbols.prctl(PR_SET_DUMPABLE, 1n);
  assert.equal(Deno.uid(), NOBODY);
  await checkKernel();
  const locked = await finish(bash("mkdir -p a/b && touch a/b/c && chmod 000 a/b a ."));
  assert.deepEqual(locked.exit, { code: 0 });
  assert.throws(() => Deno.lstatSync(locked.scratch), Deno.errors.NotFound);
}
