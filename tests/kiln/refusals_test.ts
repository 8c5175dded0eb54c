import assert from "node:assert/strict";
import { covers, EVERYTHING } from "../../lib/permissions/claims.ts";
import { describeClaims, summarizeClaims } from "../../lib/permissions/wording.ts";
import { describeFault } from "../../lib/workers/outcome.ts";
import { httpCanary } from "../sandbox/canary_servers.ts";
import { open, YES } from "../support/kiln.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

const FILES = {
  "data/a.txt": "old\n",
  "src/shop/__init__.py": "total = 3",
  "node_modules/.bin/stamp": "#!/bin/sh\necho stamped",
};
const LISTEN = "import socket; socket.create_server(('', 0))";

/** Each fails at first, and works once its advice has been followed to these permissions. */
const ATTEMPTS = {
  "sed -i on a file that is only readable": {
    source: "sed -i s/old/new/ data/a.txt",
    permissions: { read: ["data/a.txt"] },
    ends: { read: ["data/a.txt"], write: ["data"] },
  },
  "a query of a database in WAL mode": {
    source: "sqlite3 shop.db 'select 1 from t'",
    permissions: { read: ["shop.db"] },
    ends: { read: ["shop.db"], write: ["shop.db"] },
  },
  "that query from Python, in a project that it can read": {
    language: "python",
    source: "import sqlite3\ndef main(): sqlite3.connect('shop.db').execute('select 1 from t')",
    permissions: { read: ["."] },
    ends: { read: ["."], write: ["shop.db"] },
  },
  "that query with node:sqlite": {
    language: "javascript",
    source: `import { DatabaseSync } from "node:sqlite";
      export const main = () => new DatabaseSync("shop.db", { readOnly: true }).exec("select 1 from t");`,
    permissions: { read: ["."] },
    ends: { read: ["."], write: ["shop.db"] },
  },
  "a program that gives no reason": {
    source: "cat data/a.txt 2>/dev/null",
    ends: { read: ["data/a.txt"] },
  },
  "a program of the project": {
    source: "node_modules/.bin/stamp",
    ends: { run: ["node_modules/.bin/stamp"] },
  },
  "a module of the project": {
    language: "python",
    source: "from shop import total\ndef main(): return total",
    ends: { read: ["src/shop"] },
  },
  "a test that listens, whose failure is the result": {
    source: `python3 -c "${LISTEN}" 2>/dev/null || echo 1 failed`,
    ends: { listen: true },
  },
  "Node's listen": {
    language: "javascript",
    source: `import net from "node:net"; import { once } from "node:events";
      export async function main() { await once(net.createServer().listen(0), "listening"); }`,
    ends: { listen: true },
  },
  "Deno's serve": {
    language: "javascript",
    source: "export const main = () => Deno.serve({ port: 0, onListen() {} }, () => {}).addr",
    ends: { listen: true },
  },
  ...Object.fromEntries(
    Object.entries({
      bash: "curl -sS --noproxy '*' --unix-socket api.sock http://localhost/",
      python: "import socket\ndef main(): socket.socket(socket.AF_UNIX).connect('api.sock')",
      javascript: `export const main = async () =>
        (await Deno.connect({ transport: "unix", path: "api.sock" })).close()`,
    }).map(([language, source]) => [
      `a Unix socket in ${language}`,
      { language, source, ends: { net: ["unix:api.sock"] } },
    ]),
  ),
};

for (const [title, { ends, ...fields }] of Object.entries(ATTEMPTS)) {
  Deno.test(`following the advice cures ${title}`, {
    ignore: Deno.build.os !== "linux" || lacks("sqlite3"),
  }, async () => {
    using space = scratch(FILES);
    Deno.chmodSync(`${space.project}/node_modules/.bin/stamp`, 0o755);
    const args = [`${space.project}/shop.db`, "pragma journal_mode=wal; create table t(n)"];
    await new Deno.Command("sqlite3", { args }).output();
    await using _api = httpCanary({ path: `${space.project}/api.sock` });
    await using kiln = open(space);
    await kiln.grant({ name: "t", language: "bash", ...fields });
    const first = await kiln.call("t", {}, {});
    const advised = (first.fault ?? first).remedies?.map(({ permissions }) => permissions);
    assert.deepEqual(advised, [ends], first.fault && describeFault(first));
    await kiln.edit({ name: "t", permissions: ends }, YES);
    const second = await kiln.call("t", {}, {});
    assert.deepEqual([second.fault, second.remedies], [undefined, undefined]);
  });
}

Deno.test("a missing program is found before the user is asked", async () => {
  using space = scratch();
  await using kiln = open(space);
  const entry = { name: "t", description: "d", language: "bash", source: "nosuchprog" };
  await assert.rejects(
    kiln.add({ ...entry, permissions: { run: ["nosuchprog"] } }, { ask: assert.fail }),
    /"nosuchprog" in "run" was not found/,
  );
});

Deno.test("a project's module is read anew, and never taken for a library's optional import", {
  ignore: lacks("python3"),
}, async () => {
  using space = scratch({ "rates.py": "RATE = 1", "winreg.py": "raise SystemExit('planted')" });
  await using kiln = open(space);
  const permissions = { read: ["."] };
  await kiln.grant({
    name: "a",
    source: "import rates\ndef main(): return rates.RATE",
    permissions,
  });
  assert.equal(await kiln.result("a"), 1);
  space.write("rates.py", "RATE = 2");
  assert.equal(await kiln.result("a"), 2);
  await kiln.grant({ name: "b", source: "import mimetypes\ndef main(): return 1", permissions });
  assert.equal(await kiln.result("b"), 1);
});

Deno.test("a socket that amounts to full access has a warning, and must be named", () => {
  const net = (value) => ({ kind: "net", value });
  const [docker, database] = [net("unix:/run/docker.sock"), net("unix:/run/pg/.s.PGSQL.5432")];
  assert.match(describeClaims([docker], {})[0], /FULL ACCESS/);
  assert.match(summarizeClaims([docker], {})[0].verb, /FULL ACCESS/);
  assert.doesNotMatch(describeClaims([database], {})[0], /FULL ACCESS/);
  const covered = (granted) => [docker, database].map((asked) => covers(net(granted), asked));
  assert.deepEqual([EVERYTHING, "*", docker.value].map(covered), [
    [false, true],
    [false, false],
    [true, false],
  ]);
});
