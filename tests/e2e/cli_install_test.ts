import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { cliIn } from "../cli/commands.ts";
import { product } from "../support/product.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

const SETTINGS =
  { darwin: "Library/Application Support", windows: "AppData/Roaming" }[Deno.build.os] ?? ".config";

const FILES = {
  "claude-code": [".claude.json", "mcpServers", ".mcp.json"],
  "claude-desktop": [`${SETTINGS}/Claude/claude_desktop_config.json`, "mcpServers"],
  codex: [".codex/config.toml", "mcp_servers", ".codex/config.toml"],
  copilot: [".copilot/mcp-config.json", "mcpServers", ".mcp.json"],
  cursor: [".cursor/mcp.json", "mcpServers", ".cursor/mcp.json"],
  gemini: [".gemini/settings.json", "mcpServers", ".gemini/settings.json"],
  vscode: [`${SETTINGS}/Code/User/mcp.json`, "servers", ".vscode/mcp.json"],
  windsurf: [".codeium/windsurf/mcp_config.json", "mcpServers"],
};

const read = (file) =>
  (file.endsWith(".toml") ? parseToml : JSON.parse)(Deno.readTextFileSync(file));

for (const [client, [own, key, shared]] of Object.entries(FILES)) {
  Deno.test(`install ${client}: for the user, and for a project`, async () => {
    using space = scratch();
    const cli = cliIn(space);
    await cli.ok(["install", client, "--allow-read=data"]);
    assert.equal(read(join(space.home, own))[key].toolkiln.args.at(-1), "--allow-read=data");
    await cli.expect(shared ? 0 : 2, ["install", client, "--scope", "project"]);
    if (!shared) return;
    const server = read(join(space.project, shared))[key].toolkiln;
    assert.equal(server.command, "toolkiln");
    assert.doesNotMatch(JSON.stringify(server), /[\\/]/);
  });
}

Deno.test("install opencode: the command is one list, whose flags a second run keeps", async () => {
  using space = scratch();
  const cli = cliIn(space);
  await cli.ok(["install", "opencode", "--allow-read=data"]);
  const server = read(join(space.home, ".config/opencode/opencode.json")).mcp.toolkiln;
  assert.deepEqual(Object.keys(server), ["type", "command", "environment"]);
  assert.deepEqual([server.type, server.command.at(-1)], ["local", "--allow-read=data"]);
  assert.equal((await cli.json(["install", "opencode"])).changed, false);
});

Deno.test("install: a client's settings are found where they have moved", async () => {
  using space = scratch({ "../home/.config/devin/x": "", "../local/Packages/Claude_a1/x": "" });
  const env = {
    GEMINI_CLI_HOME: join(space.root, "gemini"),
    LOCALAPPDATA: join(space.root, "local"),
  };
  const files = {
    gemini: "gemini/.gemini/settings.json",
    windsurf: "home/.config/devin/mcp_config.json",
    "claude-desktop":
      "local/Packages/Claude_a1/LocalCache/Roaming/Claude/claude_desktop_config.json",
  };
  for (const [client, file] of Object.entries(files)) {
    assert.equal(
      (await cliIn(space).json(["install", client], { env })).file,
      join(space.root, file),
    );
  }
});

Deno.test("install: a dry run writes nothing, and a second run changes nothing", async () => {
  using space = scratch();
  const cli = cliIn(space);
  assert.match(await cli.ok(["install", "codex", "--dry-run"]), /\[mcp_servers\.toolkiln\]/);
  assert.ok(!existsSync(join(space.home, ".codex")));
  assert.equal((await cli.json(["install", "codex", "--allow-install"])).changed, true);
  assert.equal((await cli.json(["install", "codex"])).changed, false);
  await cli.expect(2, ["install", "codex", "--scope=project", `--allow-read=${space.home}`]);
});

Deno.test(
  "install: a desktop client's server finds Python",
  { ignore: lacks("python3") },
  async () => {
    using space = scratch({ "bin/keep": "" });
    const PATH = join(space.project, "bin") + delimiter + Deno.env.get("PATH");
    const { server } = await cliIn(space).json(["install", "claude-desktop"], { env: { PATH } });
    assert.ok(!server.env.PATH.includes(space.project));

    const { Client } = await import("@modelcontextprotocol/client");
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    const client = new Client({ name: "desktop", version: "1" });
    const env = { ...product(space).env, PATH: "", TOOLKILN_HOME: "", ...server.env };
    await client.connect(new StdioClientTransport({ ...server, env, cwd: space.home }));
    try {
      const source = "def main(n: int):\n    return n * n\n";
      await client.callTool({
        name: "add_tool",
        arguments: { name: "sq", description: "Sq.", source },
      });
      const { content } = await client.callTool({ name: "sq", arguments: { n: 7 } });
      assert.deepEqual(JSON.parse(content[0].text), { result: 49 });
    } finally {
      await client.close();
    }
    assert.equal((await cliIn(space).json(["list", "--personal"])).tools[0].name, "sq");
  },
);
