import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../support/scratch.ts";
import { medians, ms, pause, ratio, table, timed } from "../measure.ts";
import { toolkiln } from "../servers.ts";

const SCRIPT = `# /// script
# dependencies = ["pandas"]
# ///
import argparse
import pandas as pd

parser = argparse.ArgumentParser()
parser.add_argument("path")
print(pd.read_csv(parser.parse_args().path)["amount"].sum())
`;

/** It installs pandas from the user's own index. */
export default async function scripts({ rounds }) {
  using space = scratch({ "total.py": SCRIPT, "data/sales.csv": "city,amount\nOslo,40\nLima,2\n" });
  await using kiln = await toolkiln(space, ["--allow-read", "--allow-install"]);
  const permissions = { read: ["data"] };
  await kiln.call("add_tool", { name: "total", description: "Sums", source: SCRIPT, permissions });
  const [pandas] = globSync(join(space.state, "packages", "*", "pandas"));
  const python = new Deno.Command("python3", {
    args: ["total.py", "data/sales.csv"],
    cwd: space.project,
    env: { PYTHONPATH: join(pandas, "..") },
  });
  const subjects = {
    tool: async () => (await kiln.call("total", { path: "data/sales.csv" })).result,
    shell: async () => Number(new TextDecoder().decode((await python.output()).stdout)),
  };
  const time = (subject) => async () => {
    await pause(100);
    return await timed(async () => assert.equal(await subject(), 42));
  };
  for (const subject of Object.values(subjects)) await subject();
  const { tool, shell } = await medians(rounds(7), {
    tool: time(subjects.tool),
    shell: time(subjects.shell),
  });
  table(
    "A repeated call of a script that imports pandas, median",
    ["Tool", "python3", "Faster by"],
    [
      [ms(tool), ms(shell), ratio(shell, tool)],
    ],
  );
}
