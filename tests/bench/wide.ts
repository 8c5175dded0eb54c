import assert from "node:assert/strict";
import { listen } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";
import { paced } from "./calls.ts";
import { each, medians, ms, table, timed } from "./measure.ts";
import { caller, command, HELLO, stock, toolkiln } from "./servers.ts";
import { echo, square } from "./tools.ts";

/** A raw client with a session of the older handshake. */
async function overHttp({ url, token }) {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  let id = 0;
  async function ask(method, params) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params });
    const response = await fetch(url, { method: "POST", headers, body });
    headers["mcp-session-id"] ??= response.headers.get("mcp-session-id");
    const text = (await response.text()).trimEnd();
    return JSON.parse(text.slice(text.lastIndexOf("\n") + 1).replace(/^data: /, "")).result;
  }
  await ask("initialize", HELLO);
  return caller(ask);
}

export async function sizes({ rounds }) {
  using space = scratch();
  const tools = ["javascript", "python", "ruby", "bash"].map(echo);
  await stock(space, tools);
  await using stdio = await toolkiln(space);
  await using server = await listen(space);
  const http = await overHttp(server);
  const fronts = {
    stdio: stdio.call,
    HTTP: http.call,
    "command line": async (name, args) =>
      JSON.parse(await command(space, ["call", name, "-"], { stdin: JSON.stringify(args) })),
  };
  const lengths = { "1 KB": 1e3, "64 KB": 64e3, "1 MB": 1e6, "8 MB": 8e6 };
  const rows = [];
  for (const { name, language } of tools) {
    for (const [front, call] of Object.entries(fronts)) {
      const time = await medians(
        rounds(5),
        each(Object.keys(lengths), (size) => {
          const line = `row ${Math.random().toFixed(6)},"é" end\n`;
          const text = `${line.repeat(lengths[size] / (JSON.stringify(line).length - 1) - 1)}.`;
          return timed(async () => {
            const reply = await call(name, { text });
            assert.ok(reply.truncated || reply.result === text);
          });
        }),
      );
      rows.push([language, front, ...Object.values(time).map(ms)]);
    }
  }
  table("A text sent and returned", ["Language", "Through", ...Object.keys(lengths)], rows);
}

export async function operations({ rounds }) {
  const counts = [10, 1000, 4990];
  const columns = [];
  for (const count of counts) {
    using space = scratch({ "extra.py": square("python").source.replace("(n)", "(n: int)") });
    await stock(
      space,
      [square("python", { examples: [{ arguments: { n: 2 }, result: 4 }] })],
      count - 1,
    );
    await using stdio = await toolkiln(space, ["--trust-catalog"]);
    await using server = await listen(space, { flags: ["--trust-catalog"] });
    const name = "extra";
    const builtIns = (client) => ({
      "tools/list": () => client.ask("tools/list"),
      list_tools: () => client.call("list_tools", {}),
      "list_tools with a query": () => client.call("list_tools", { query: "totals record 7" }),
      add_tool: () => client.call("add_tool", square("python", { name })),
      view_source: () => client.call("view_source", { name }),
      call_tool: () => client.call("call_tool", { name, arguments: { n: 3 } }),
      edit_tool: () => client.call("edit_tool", { name, edits: [{ old: "n * n", new: "n**2" }] }),
      restore_tool: () => client.call("restore_tool", { name }),
      remove_tool: () => client.call("remove_tool", { name }),
    });
    const column = {};
    const measure = async (label, works) => {
      const time = await medians(rounds(5), each(Object.keys(works), (key) => timed(works[key])));
      for (const key in time) column[label(key)] = time[key];
    };
    await measure((key) => `${key}, stdio`, builtIns(stdio));
    await measure((key) => `${key}, HTTP`, builtIns(await overHttp(server)));
    await Promise.all([stdio.close(), server.stop()]);
    const lines = ["list", "show python", 'call python {"n":3}', "test python", "history python"];
    lines.push("add extra.py --name added", "remove added", "log", "secret list", "doctor");
    await measure(
      (key) => `toolkiln ${key.split(" ")[0]}`,
      each(lines, (line) => command(space, line.split(" "))),
    );
    columns.push(column);
  }
  table(
    "Built-ins and commands, by tools stored",
    ["Operation", ...counts],
    Object.keys(columns[0]).map((key) => [key, ...columns.map((column) => ms(column[key]))]),
  );
}

export async function features({ rounds }) {
  using space = scratch();
  for (let file = 0; file < 20_000; file++) space.write(`data/${file % 100}/${file}.txt`, "");
  const tools = {
    "No permissions": square("python"),
    "`read` of 20,000 files": square("python", { name: "reads", permissions: { read: ["data"] } }),
    "`net` granted": square("python", { name: "connects", permissions: { net: ["localhost:9"] } }),
    "Calling another tool": square("javascript", {
      source: `export const main = (args, context) => context.call("python", args);`,
      permissions: { tools: ["python"] },
    }),
    "Importing pandas": square("python", {
      name: "pandas",
      source: "import pandas\ndef main(n):\n    return int(pandas.Series([n]).pow(2).sum())",
      dependencies: ["pandas"],
    }),
    "Importing zod": square("javascript", {
      name: "zod",
      source: `import { z } from "zod";\nexport const main = ({ n }) => z.number().parse(n) ** 2;`,
      dependencies: ["zod"],
    }),
  };
  await stock(space, Object.values(tools));
  const flags = ["--allow-read", "--allow-net", "--allow-install"];
  await using kiln = await toolkiln(space, flags);
  const labels = Object.keys(tools);
  const warm = await medians(rounds(20), each(labels, (label) => paced(kiln, tools[label].name)));
  const cold = await medians(
    rounds(3),
    each(labels, async (label) => {
      await using fresh = await toolkiln(space, flags);
      await fresh.ask("tools/list");
      return await paced(fresh, tools[label].name);
    }),
  );
  table(
    "Scopes, composition and packages",
    ["Tool", "After 100 ms of quiet", "First call in a new server"],
    labels.map((label) => [label, ms(warm[label]), ms(cold[label])]),
  );
}
