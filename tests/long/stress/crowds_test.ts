import assert from "node:assert/strict";
import { BUILTINS } from "../../../lib/mcp/builtins/mod.ts";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { catalogOf, ECHO, tool } from "../../support/entries.ts";
import { descendants } from "../../support/processes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect } from "../../support/server.ts";
import { until } from "../../support/until.ts";
import { eachLanguage } from "./languages.ts";

const ignore = Deno.build.os !== "linux";
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

const DOUBLES = {
  javascript: "export const main = ({ n }) => n * 2;",
  python: "def main(args): return args['n'] * 2",
  ruby: "def main(n:) n * 2 end",
  bash: "echo $((ARG_n * 2))",
};

Deno.test("1,000 calls at once, in every language, each get their own answer", async (t) => {
  using space = scratch();
  await using kiln = await connect(space);
  const names = [];
  await eachLanguage(t, DOUBLES, async (entry) => names.push((await kiln.add(entry)).name));
  const answers = await times(1_000, (n) => kiln.result(names[n % names.length], { n }));
  assert.deepEqual(answers, await times(1_000, (n) => n * 2));
});

Deno.test("32 calls run, 1,000 wait, and the rest are refused as busy", { ignore }, async () => {
  using space = scratch();
  mkdirSync(join(space.project, "room"));
  await using kiln = await connect(space, { flags: ["--allow-write=room"] });
  const source = `: >"room/$ARG_n"; until [[ -e room/go ]]; do sleep 0.2; done; echo "$ARG_n"`;
  const fields = { language: "bash", source, permissions: { write: ["room"] } };
  await kiln.add(tool("wait", "", { ...fields, timeout_ms: 120_000 }));
  const running = () => readdirSync(join(space.project, "room")).length;
  let [busy, right] = [0, 0];
  const calls = times(3_000, async (n) => {
    const { isError, content: [{ text }] } = await kiln.call("wait", { n });
    if (isError && /server is busy/.test(text)) busy++;
    else if (isError) assert.fail(text);
    else if (JSON.parse(text).result === n) right++;
  });
  try {
    await until(() => running() >= 32 && busy >= 3_000 - 1_032, "a full server", 60_000)
      .catch((cause) => {
        throw new Error(`${running()} calls run, and ${busy} were refused.`, { cause });
      });
    assert.equal(running(), 32);
  } finally {
    space.write("room/go", "");
    await calls;
  }
  assert.deepEqual({ right, busy }, { right: 1_032, busy: 3_000 - 1_032 });
});

Deno.test("two servers add at once: each hears of the other, and one add of a name wins", async () => {
  using space = scratch();
  await using one = await connect(space);
  await using other = await connect(space);
  const servers = [one, other];
  for (const server of servers) await server.tools();
  await times(40, (n) => servers[n % 2].add(tool(`t${n}`, `return ${n};`)));
  for (const server of servers) assert.equal((await server.tools()).length, BUILTINS.size + 40);
  assert.deepEqual([await one.result("t1"), await other.result("t0")], [1, 0]);

  const adds = await times(6, (n) => servers[n % 2].call("add_tool", tool("same", `return ${n};`)));
  const winners = adds.flatMap(({ isError }, n) => isError ? [] : [n]);
  assert.deepEqual(winners, [await one.result("same")]);

  await other.tools();
  const heard = other.changes;
  await one.add(ECHO);
  await until(() => other.changes > heard);
});

/** In hundredths of a second. */
function cpuTimeOf(pid) {
  const fields = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ").at(-1).split(" ");
  return Number(fields[11]) + Number(fields[12]);
}

Deno.test("twenty idle servers have no worker and use no CPU", { ignore }, async () => {
  using space = scratch(catalogOf([ECHO]));
  await using stack = new AsyncDisposableStack();
  const start = async () => stack.use(await connect(space, { flags: ["--trust-catalog"] }));
  const servers = await times(20, start);
  for (const server of servers) assert.equal((await server.tools()).length, BUILTINS.size + 1);
  // The garbage collector has work to do for a while after a start.
  await until(
    async () => {
      const before = servers.map(({ pid }) => cpuTimeOf(pid));
      await new Promise((resolve) => setTimeout(resolve, 2_000));
      return servers.every(({ pid }, n) => cpuTimeOf(pid) === before[n]);
    },
    "two seconds without CPU use",
    60_000,
  );
  assert.deepEqual(servers.flatMap(({ pid }) => descendants(pid)), []);
});
