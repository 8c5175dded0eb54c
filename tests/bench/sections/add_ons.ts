import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, paced, pause, table } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { square } from "../tools.ts";

export default async function addOns({ rounds }) {
  using space = scratch();
  const sqlite = {
    source: `import Database from "better-sqlite3";
      export const main = ({ n }) => new Database().prepare("select ? * ?").pluck().get(n, n);`,
    dependencies: ["better-sqlite3"],
  };
  const tools = {
    "No package": square("javascript"),
    "better-sqlite3": square("javascript", { name: "fresh", ...sqlite }),
    "better-sqlite3, kept alive": square("javascript", {
      name: "kept",
      keep_alive: true,
      ...sqlite,
    }),
  };
  await stock(space, Object.values(tools));
  await using kiln = await toolkiln(space, ["--allow-install"]);
  const labels = Object.keys(tools);
  const times = await medians(
    rounds(10),
    each(labels, async (label) => {
      // This lets the process that replaces the last one start.
      await pause(300);
      return await paced(kiln, tools[label].name);
    }),
  );
  table(
    "A call that loads a native add-on, after 400 ms of quiet, median",
    ["Tool", "Call"],
    labels.map((label) => [label, ms(times[label])]),
  );
}
