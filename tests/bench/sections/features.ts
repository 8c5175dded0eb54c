import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, paced, table } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { square } from "../tools.ts";

export default async function features({ rounds }) {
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
