import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { python, test } from "./python.ts";

const SOURCE = `import os, pathlib, shutil, socket, sqlite3, subprocess, urllib.request
def main(args): eval(args["code"])`;

test("a refusal names the permission, which then lets the code run", async () => {
  using space = scratch({ "in/a": "", "out/a": "" });
  const program = space.write("bin/hello", "#!/bin/sh\n");
  Deno.chmodSync(program, 0o755);
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(),
  );
  const address = `127.0.0.1:${server.addr.port}`;
  const at = (path) => `${space.project}/${path}`;
  const rows = [
    ["open('in/a')", "read", at("in/a")],
    ["os.listdir('in')", "read", at("in")],
    ["open('out/a', 'a')", "write", at("out/a")],
    ["pathlib.Path('out/b').write_text('')", "write", at("out/b")],
    ["shutil.copyfile(os.__file__, 'out/c')", "write", at("out/c")],
    ["os.mkdir('out/d')", "write", at("out/d")],
    ["os.remove('out/a')", "write", at("out/a")],
    ["sqlite3.connect('out/e').execute('create table t (a)')", "write", at("out")],
    ["subprocess.run(['bin/hello'])", "run", program],
    ["os.environ['TOKEN']", "env", "TOKEN"],
    [`socket.create_connection(('127.0.0.1', ${server.addr.port}))`, "net", address],
    [`urllib.request.urlopen('http://${address}')`, "net", address],
  ];
  const cwd = space.project;
  const access = { read: [at("in")], write: [at("out")], run: [program], net: [address] };
  await using bare = await python(SOURCE, { cwd });
  await using granted = await python(SOURCE, {
    cwd,
    access: { ...access, env: { TOKEN: "t0ken" } },
  });
  for (const [code, permission, value] of rows) {
    assert.deepEqual((await bare.call({ code })).fault?.refusal, { permission, value }, code);
    await granted.result({ code });
  }
  const listing = await bare.call({ code: "os.listdir()" });
  assert.deepEqual(listing.fault.refusal, { permission: "read", value: cwd });
  const { refused } = await bare.call({ code: "socket.socket().bind(('127.0.0.1', 0))" });
  assert.ok(refused.some(({ permission }) => permission === "listen"));
  for (const code of ["open('in/absent')", "{}['TOKEN']", "exec('raise PermissionError')"]) {
    assert.equal((await granted.call({ code })).fault.refusal, undefined, code);
  }
});
