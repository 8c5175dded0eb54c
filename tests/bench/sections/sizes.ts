import assert from "node:assert/strict";
import { listen } from "../../support/product.ts";
import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, table, timed } from "../measure.ts";
import { command, overHttp, stock, toolkiln } from "../servers.ts";
import { echo } from "../tools.ts";

export default async function sizes({ rounds }) {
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
