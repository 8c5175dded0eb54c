import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { readServers } from "../../lib/cli/servers/client_settings.ts";
import { CLIENTS } from "../../lib/cli/install/clients.ts";
import { cliIn } from "../cli/commands.ts";
import { scratch } from "../support/scratch.ts";
import { projectOf, RELAY, SHOP, TOKEN } from "./setup.ts";

function filesWithToken({ root }) {
  return globSync(`${root}/**/*.json*`).filter((file) =>
    Deno.readTextFileSync(file).includes(TOKEN)
  )
    .map((file) => file.split("/").at(-1));
}

Deno.test("server add, list and remove keep a credential only in the secret store", async () => {
  using space = scratch({ "data.txt": "" });
  const cli = cliIn(space);
  const add = ["server", "add", "shop", "--env", "SHOP_TOKEN", "--", ...SHOP, "data.txt"];
  const options = { env: { SHOP_TOKEN: TOKEN } };
  await cli.ok([...add, "--api-key", "hunter2hunter2"], options);
  assert.match((await cli.expect(1, add, options)).stderr, /--replace/);
  const { servers: [shop] } = await cli.json(["server", "list"]);
  assert.deepEqual(shop.stored, ["SHOP_TOKEN"]);
  assert.ok(shop.endpoint.endsWith(`${space.project}/data.txt --api-key '[masked api-key]'`));
  assert.match(await cli.ok(["server", "list", "shop"]), /shop\/get_order +Fetches/);
  await cli.add("relay", RELAY.source, { permissions: { tools: ["shop/whoami"] } });
  const [{ token }] = await cli.result(["relay", '{"calls": [["shop/whoami"]]}', "--allow-tools"]);
  assert.equal(token, "[masked SHOP_TOKEN]");
  assert.deepEqual(filesWithToken(space), ["server_secrets.json"]);
  await cli.ok(["server", "remove", "shop"]);
  assert.deepEqual(filesWithToken(space), []);
});

Deno.test("server add refuses bad input, and repeats no value", async () => {
  using space = scratch();
  const cases = [
    [["shop"], /either a command/],
    [["a/b", "--", "sh"], /not a server's name/],
    [["shop", "--", "no-such-program"], /not on PATH/],
    [["shop", "--url", `ftp://${TOKEN}`], /must start with https/],
    [["shop", "--env", `${TOKEN}=1`, "--", "sh"], /NAME=VALUE/],
  ];
  for (const [words, expected] of cases) {
    const { stderr } = await cliIn(space).expect(words[0] === "a/b" ? 1 : 2, [
      "server",
      "add",
      ...words,
    ]);
    assert.match(stderr, expected);
    assert.ok(!stderr.includes(TOKEN));
  }
});

Deno.test("server import reads the user's file, and the project's only when asked", async () => {
  using space = scratch({ ".mcp.json": '{"mcpServers": {"cloned": {"command": "sh"}}}' });
  const mcpServers = {
    "my shop": { command: "sh", args: ["${MODE:-fast}"], env: { SHOP_TOKEN: "${KEY}" } },
    kiln: { command: "npx", args: ["-y", "toolkiln@latest"] },
    toolkiln: { command: "sh" },
    needy: { command: "sh", env: { A: "${UNSET}" } },
    odd: { command: 4 },
  };
  const projects = {
    [space.project]: { mcpServers: { docs: { url: "https://example.com/mcp" } } },
  };
  space.write("../home/.claude.json", `\ufeff${JSON.stringify({ mcpServers, projects })}`);
  const run = (...flags) =>
    cliIn(space).json(["server", "import", "claude-code", ...flags], { env: { KEY: TOKEN } });
  const { imported, skipped } = await run();
  assert.deepEqual(imported, [
    { name: "my-shop", endpoint: "sh fast" },
    { name: "docs", endpoint: "https://example.com/mcp" },
  ]);
  assert.match(skipped.map(({ reason }) => reason).join(), /itself.*itself.*UNSET.*malformed/);
  assert.deepEqual(filesWithToken(space), ["server_secrets.json"]);
  assert.deepEqual((await run("--scope", "project")).imported, [{
    name: "cloned",
    endpoint: "sh",
  }]);
});

Deno.test("each client's spelling of a server is read", async () => {
  using space = scratch();
  const url = "https://example.com/mcp";
  const read = async (client, file, text) => {
    const options = { client: CLIENTS[client], project: projectOf(space) };
    return (await readServers(space.write(file, text), options)).map(({ definition }) => {
      const { endpoint, secret, message } = definition;
      return message ?? [endpoint.url ?? endpoint.command.join(" "), secret.values];
    });
  };
  const toml = `[mcp_servers.a]\ncommand = "sh"\nargs = ["-c"]\nenv = { N = 1 }
[mcp_servers.b]\nurl = "${url}"\nhttp_headers = { X = "y" }
[mcp_servers.c]\ncommand = "sh"\nenabled = false\n`;
  assert.deepEqual(await read("codex", "a.toml", toml), [
    ["sh -c", { N: "1" }],
    [url, { X: "y" }],
    "It is turned off.",
  ]);
  const PATH = Deno.env.get("PATH");
  const cases = [
    ["opencode", { command: ["sh", "-c"], environment: { A: "{env:PATH}" } }, ["sh -c", {
      A: PATH,
    }]],
    ["gemini", { command: "sh", env: { A: "$PATH" } }, ["sh", { A: PATH }]],
    ["gemini", { httpUrl: url }, [url, {}]],
    ["windsurf", { serverUrl: url, headers: { X: "${env:PATH}" } }, [url, { X: PATH }]],
    ["cursor", { command: "sh", args: ["${workspaceFolder}"] }, [`sh ${space.project}`, {}]],
    [
      "vscode",
      { command: "sh", env: { A: "${input:key}" } },
      "It needs ${input:key}, which only the client can fill in. Add it by hand.",
    ],
  ];
  for (const [client, entry, expected] of cases) {
    const text = `// Mine.\n${JSON.stringify({ [CLIENTS[client].key]: { a: entry } })}`;
    assert.deepEqual(await read(client, "a.json", text), [expected]);
  }
});
