import assert from "node:assert/strict";
import { join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { CLIENTS } from "../../lib/cli/install/clients.ts";
import { register } from "../../lib/cli/install/register.ts";
import { settingsFolder } from "../../lib/cli/install/target.ts";
import { UsageFailure } from "../../lib/errors/failure.ts";
import { parseJsonc } from "../../lib/json/jsonc/parse.ts";
import { scratch } from "../support/scratch.ts";

const COMMAND = 'C:\\my "tools"\\é\\toolkiln';

/** The file's text after a registration, which a second one must leave alone. */
async function registered(client, name, text, flags = []) {
  using space = scratch();
  const file = space.write(name, text);
  const target = { file, mode: 0o600, command: [COMMAND], flags: [], env: { PATH: "/bin" } };
  const choices = { flags, isFlag: (word) => word.startsWith("--"), dryRun: false };
  try {
    await register(CLIENTS[client], target, choices);
  } catch (error) {
    assert.equal(Deno.readTextFileSync(file), text);
    throw error;
  }
  assert.equal((await register(CLIENTS[client], target, choices)).changed, false);
  return Deno.readTextFileSync(file);
}

Deno.test("JSON keeps its comments, numbers, line ends and other servers", async () => {
  const kept = [
    "\uFEFF// top",
    '"id": 1915883588174806058, /* mine */',
    '"other": {"command": "x"}',
  ];
  const before = `${kept[0]}\r\n{\r\n\t${kept[1]}\r\n\t"servers": {\r\n\t\t${
    kept[2]
  }\r\n\t}\r\n}\r\n`;
  const after = await registered("vscode", "mcp.json", before);
  for (const text of kept) assert.ok(after.includes(text), after);
  assert.doesNotMatch(after, /[^\r]\n/);
  const wanted = { type: "stdio", command: COMMAND, args: [], env: { PATH: "/bin" } };
  assert.deepEqual(parseJsonc(after, "").servers.toolkiln, wanted);
});

Deno.test("the user's own fields stay, and so do the flags unless others are given", async () => {
  const old = { command: "old", args: ["--allow-read=a"], env: { KEY: "k" }, timeout: 5 };
  const before = JSON.stringify({ mcpServers: { toolkiln: old } });
  const after = async (flags) =>
    JSON.parse(await registered("cursor", "mcp.json", before, flags)).mcpServers.toolkiln;
  assert.deepEqual(await after([]), { ...old, command: COMMAND, env: { KEY: "k", PATH: "/bin" } });
  assert.deepEqual((await after(["--personal"])).args, ["--personal"]);
});

const TOML = {
  "an empty file": "",
  "comments alone": "# one\n# two",
  "no servers":
    '# one\nmodel = "x" # two\nratio = 1.0\nid = 1915883588174806058\n\n[projects."/a b"]\nday = 2026-01-02\n',
  "another server":
    '[mcp_servers.other] # one\ncommand = "x"\n\n[mcp_servers.other.env]\nA = "b"\n\n# two\n[tui]\nx = true\n',
  "an older entry":
    '# one\n[mcp_servers.toolkiln]\n# two\ncommand = "old" # three\nargs = [\n  "--personal", # four\n]\nenabled = true\n[mcp_servers.toolkiln.env]\nA = "b"\n',
  "inline tables": '[mcp_servers]\nother = { command = "x" } # one\n',
  "one inline table": 'mcp_servers = { other = { command = "x" } } # one\n',
  "dotted keys": 'mcp_servers.other.command = "x" # one\n[tui]\nx = 1\n',
  "a header inside a string": 'notes = """\n[mcp_servers.toolkiln]\n"""\n',
  "CRLF and a byte-order mark": '\uFEFF# one\r\nmodel = "x"\r\n',
};

for (const [name, before] of Object.entries(TOML)) {
  Deno.test(`TOML keeps every comment and setting: ${name}`, async () => {
    const after = await registered("codex", "config.toml", before);
    for (const comment of before.match(/# \w+|ratio = 1\.0/g) ?? []) {
      assert.ok(after.includes(comment), after);
    }
    const read = (text) => parseToml(text.replace("\uFEFF", ""), { integersAsBigInt: true });
    const wanted = read(before);
    const old = wanted.mcp_servers?.toolkiln;
    const toolkiln = { args: [], ...old, command: COMMAND, env: { ...old?.env, PATH: "/bin" } };
    wanted.mcp_servers = { ...wanted.mcp_servers, toolkiln };
    assert.deepEqual(structuredClone(read(after)), structuredClone(wanted));
  });
}

Deno.test("a file that cannot be understood is left alone", async () => {
  for (
    const [client, name, text] of [
      ["cursor", "mcp.json", '{"mcpServers": {'],
      ["cursor", "mcp.json", '{"mcpServers": []}'],
      ["cursor", "mcp.json", '{"mcpServers": {"toolkiln": {"url": "http://localhost/mcp"}}}'],
      ["codex", "config.toml", "model = "],
    ]
  ) await assert.rejects(registered(client, name, text), UsageFailure);
});

Deno.test("each system has its own folder for desktop settings", () => {
  const env = (name) => ({ APPDATA: "/roaming" })[name];
  assert.equal(settingsFolder("darwin", "/me", env), join("/me/Library/Application Support"));
  assert.equal(settingsFolder("windows", "/me", env), "/roaming");
  assert.equal(settingsFolder("linux", "/me", env), join("/me/.config"));
});
