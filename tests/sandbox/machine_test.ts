import assert from "node:assert/strict";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { httpCanary } from "./canary_servers.ts";
import PROBE from "./machine_probe.py" with { type: "text" };
import { finish, LINUX, start } from "./start.ts";

const python = (source, ...args) => ["/usr/bin/python3", "-uc", source, ...args.map(String)];

/** A process outside the sandbox that holds a terminal until its input is closed. */
async function startBystander() {
  const [command, ...args] = python("import os; print(os.ttyname(os.openpty()[1])); os.read(0, 1)");
  const child = new Deno.Command(command, { args, stdin: "piped", stdout: "piped" }).spawn();
  let terminal = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if ((terminal += text).endsWith("\n")) break;
  }
  const end = () => child.stdin.close().then(() => child.status);
  return { pid: child.pid, terminal: terminal.trim(), [Symbol.asyncDispose]: end };
}

for (const hasScopes of [false, true]) {
  Deno.test(`a tool sees only its own part of the machine, with scopes: ${hasScopes}`, {
    ignore: !LINUX,
  }, async () => {
    using space = scratch({ "note": "canary", "out/note": "" });
    const at = (path) => `${space.project}/${path}`;
    await using web = httpCanary();
    await using _other = httpCanary({ path: at("out/other.sock") });
    await using _granted = httpCanary({ path: at("granted.sock") });
    await using bystander = await startBystander();
    using cleanUp = new DisposableStack();
    const shared = Deno.makeTempFileSync({ dir: "/dev/shm" });
    cleanUp.defer(() => Deno.removeSync(shared));
    Deno.writeTextFileSync(shared, "canary");

    const { stdout, stderr, refusals } = await finish(
      python(PROBE, space.project, web.port, bystander.pid, bystander.terminal, shared),
      { listen: true, sockets: [at("granted.sock")], write: hasScopes ? [at("out")] : [] },
    );
    assert.deepEqual([stderr, JSON.parse(stdout)], ["", []]);
    assert.equal(Deno.readTextFileSync(shared), "canary");
    const hosts = refusals.filter(({ permission }) => permission === "net");
    assert.ok(hosts.some(({ value }) => value === `unix:${at("out/other.sock")}`));
  });
}

for (const release of ["server.close()", "server.shutdown(socket.SHUT_RDWR)"]) {
  Deno.test(`a port is the tool's own only until ${release}`, { ignore: !LINUX }, async () => {
    await using tool = await start(
      python(`import os, socket
server = socket.create_server(("127.0.0.1", 0))
address = server.getsockname()
print(address[1])
server.accept()
${release}
print(socket.socket().connect_ex(address))
os.read(3, 1)
print(socket.socket().connect_ex(address))`),
      { listen: true },
    );
    const lines = () => tool.stdout.split("\n").slice(0, -1).map(Number);
    await until(() => lines().length === 1);
    const [port] = lines();
    using _client = await Deno.connect({ hostname: "127.0.0.1", port });
    await until(() => lines().length === 2);
    using _successor = Deno.listen({ hostname: "127.0.0.1", port });
    tool.tree.send(Uint8Array.of(1));
    await tool.tree.ended;
    const [ECONNREFUSED, EACCES] = [111, 13];
    assert.deepEqual(lines(), [port, ECONNREFUSED, EACCES]);
  });
}
