import { listen } from "../../support/product.ts";
import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, table, timed } from "../measure.ts";
import { command, overHttp, stock, toolkiln } from "../servers.ts";
import { square } from "../tools.ts";

export default async function operations({ rounds }) {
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
