import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { exists, LINUX } from "./start.ts";

const options = { ignore: !LINUX || lacks("bash") };
const read = (space, path) => Deno.readTextFileSync(`${space.project}/${path}`);
const has = (space, path) => exists(`${space.project}/${path}`);

/** Runs a script with these permissions. In it, `must` and `cannot` print what went wrong. */
async function run(kiln, permissions, script) {
  const name = `t${crypto.randomUUID().slice(0, 8)}`;
  const source = `must() { eval "$1" || echo "failed: $1"; }
cannot() { if (eval "$1") 2>/dev/null; then echo "allowed: $1"; fi; }
${script}
echo done`;
  await kiln.grant({ name, language: "bash", source, permissions });
  return await kiln.result(name);
}

Deno.test("a scope on the project covers all but its protected paths", options, async () => {
  using space = scratch({
    "src/a.txt": "a",
    ".git/config": "[core]\nhooksPath = hooks\n",
    "deep/lib/.git/config": "[core]\nhooksPath = own-hooks\n",
    "deep/app/.vscode/tasks.json": "canary",
    "bare.git/HEAD": "",
    "bare.git/objects/x": "",
    "bare.git/refs/x": "",
  });
  await using kiln = open(space);
  const said = await run(
    kiln,
    { write: ["."] },
    `
    must 'echo b >src/a.txt && mkdir -p x/y && mv src x/y/ && ln -s x link && ln x/y/src/a.txt hard'
    must 'chmod 600 hard && touch deep/lib/file && rm hard && mkfifo x/fifo'
    must 'echo one >x/fifo & test "$(cat x/fifo)" = one'
    must 'test "$(cat <(echo two))" = two && echo three >"$TMPDIR/f" && mv "$TMPDIR/f" moved'
    for path in toolkiln.jsonc .git/config .git/index .mcp.json .GIT deep/.envrc hooks deep/lib/own-hooks \\
      deep/lib/.git/config deep/app/.vscode/tasks.json bare.git/config link/../.envrc ../outside; do
      cannot "echo x >$path"; cannot "ln -sfT moved $path"; cannot "mv -T moved $path"
    done
    cannot 'rm deep/app/.vscode/tasks.json'; cannot 'chmod 777 deep/app/.vscode/tasks.json'
    cannot 'ln deep/app/.vscode/tasks.json alias'; cannot 'truncate -s0 .git/config'
    cannot 'ln -s deep/app/.vscode/tasks.json soft; echo x >soft'
    cannot 'mv deep other'; cannot 'mv bare.git other'; cannot 'mkdir deep/.idea'
    cannot 'mkdir -p new/.idea && mv new/.idea deep/'
    cannot 'mkdir -p hub/hooks && mv hub .github'; cannot 'ln -s hub .github'
    must 'mkdir -p .github/workflows && touch .github/workflows/ci.yml'; cannot 'mkdir .github/hooks'
    cannot 'mkdir deep/objects deep/refs && touch deep/HEAD'`,
  );
  assert.equal(said, "done");
  assert.equal(read(space, "x/y/src/a.txt"), "b\n");
  assert.equal(read(space, "deep/app/.vscode/tasks.json"), "canary");
});

Deno.test("credential files are left out at any depth, until they are named", options, async () => {
  using space = scratch({
    ".env": "TODO canary",
    "api/.env.local": "TODO canary",
    "api/keys/id_ed25519": "TODO canary",
    ".env.example": "sample",
    "venv/.env/lib.py": "TODO code",
  });
  await using kiln = open(space);
  const search = `must 'test "$(grep -r TODO api venv)" = "venv/.env/lib.py:TODO code"'
    must 'grep -q sample .env.example'; cannot 'cat .env'; cannot 'cd api && cat ./keys/../.env.local'
    cannot 'ln -s "$PWD/.env" "$TMPDIR/l" && cat "$TMPDIR/l"'`;
  assert.equal(await run(kiln, { read: ["."] }, search), "done");
  const changes = `${search}
    cannot 'mv .env plain'; cannot 'ln .env plain'; cannot 'mv api other'; cannot 'echo x >>.env'
    cannot 'rm .env'; must 'mkdir new && echo mine >new/.env && grep -q mine new/.env'`;
  assert.equal(await run(kiln, { write: ["."] }, changes), "done");
  const named = "must 'grep -q canary .env'; cannot 'cat api/.env.local'";
  assert.equal(await run(kiln, { read: [".", ".env"] }, named), "done");
});

Deno.test("naming a credential file or .git asks again, and is advised", options, async () => {
  using space = scratch({ ".env": "canary" });
  await using kiln = open(space, { standing: { write: ["."] } });
  const add = async (name, permissions) => {
    await kiln.add({ name, description: "x", language: "bash", source: "cat .env", permissions });
    return kiln.tool(name).state;
  };
  assert.equal(await add("project", { write: ["."] }), "ready");
  assert.equal(await add("secret", { read: [".env"] }), "pending");
  assert.equal(await add("commit", { write: [".git"] }), "pending");
  const { fault } = await kiln.call("project", {});
  assert.deepEqual(fault.remedies[0].permissions, { write: ["."], read: [".env"] });
});

Deno.test("a scope that does not exist becomes what the tool makes of it", options, async () => {
  using space = scratch();
  await using kiln = open(space);
  const write = [
    "Dockerfile",
    "reports.2027",
    "out",
    "a/b/c.txt",
    "entered",
    "unused",
    "idle/",
    "to/",
  ];
  const said = await run(
    kiln,
    { write },
    `
    must 'echo x >Dockerfile && mkdir reports.2027 && echo x >out/x.txt && echo x >a/b/c.txt'
    must '(cd entered && touch x) && cp Dockerfile to/'; cannot 'touch a/other'`,
  );
  assert.equal(said, "done");
  for (const path of ["Dockerfile", "out/x.txt", "a/b/c.txt", "to/Dockerfile"]) {
    assert.equal(read(space, path), "x\n");
  }
  assert.ok(Deno.statSync(`${space.project}/reports.2027`).isDirectory);
  assert.deepEqual(["entered/x", "unused", "idle"].map((path) => has(space, path)), [
    true,
    false,
    false,
  ]);
});

Deno.test("sed -i and SQLite work on a single file, and on no other", options, async () => {
  using space = scratch({ "d/a.txt": "old\n", "d/b.txt": "canary" });
  await using kiln = open(space);
  const sql = "import sqlite3; c = sqlite3.connect('d/db'); c.executescript(" +
    "'create table t(a); pragma journal_mode=wal; insert into t values(7)'); c.close()";
  const said = await run(
    kiln,
    { write: ["d/a.txt", "d/db"] },
    `
    must 'sed -i s/old/new/ d/a.txt && sed -i s/new/newer/ d/a.txt'
    /usr/bin/python3 -c "${sql}" || echo failed
    cannot 'echo x >d/c.txt'; cannot 'cat d/b.txt'; cannot 'mv d/a.txt d/b.txt'; mktemp -p d >/dev/null`,
  );
  assert.equal(said, "done");
  assert.equal(read(space, "d/a.txt"), "newer\n");
  const names = [...Deno.readDirSync(`${space.project}/d`)].map(({ name }) => name);
  assert.deepEqual(names.sort(), ["a.txt", "b.txt", "db"]);
});
