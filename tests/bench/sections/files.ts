import { scratch } from "../../support/scratch.ts";
import { medians, ms, ratio, table, timed } from "../measure.ts";
import { toolkiln } from "../servers.ts";

const JOBS = {
  "Change 10 files": ["change", 10],
  "Change 1,000 files": ["change", 1_000],
  "Read 3,000 files": ["read", 3_000],
};

const SOURCE = `import os
def main(job: str, count: int):
    for n in range(count):
        with open(f"src/{n // 100}/{n}.txt", "w" if job == "change" else "r") as file:
            file.write(os.urandom(100).hex()) if job == "change" else file.read()`;

/** Times one tool, confined and unsandboxed, in a project of 100,000 files that has a `.env`. */
export default async function measure({ rounds }) {
  if (Deno.build.os !== "linux") return;
  using space = scratch({ ".env": "KEY=1" });
  for (let n = 0; n < 100_000; n++) {
    space.write(`src/${Math.floor(n / 100)}/${n}.txt`, "x".repeat(200));
  }
  const flags = ["--allow-write=.", "--allow-unsandboxed"];
  const permissions = { confined: { write: ["."] }, unconfined: { unsandboxed: true } };
  {
    await using server = await toolkiln(space, flags);
    for (const name of Object.keys(permissions)) {
      const entry = { name, description: name, source: SOURCE, permissions: permissions[name] };
      await server.call("add_tool", entry);
    }
  }
  await using server = await toolkiln(space, flags);
  const time = (name, job, count) => timed(() => server.call(name, { job, count }));
  const rows = [[
    "A server's first call, which changes 10",
    ms(await time("confined", "change", 10)),
    "",
    "",
  ]];
  for (const [title, [job, count]] of Object.entries(JOBS)) {
    const { confined, unconfined } = await medians(rounds(15), {
      confined: () => time("confined", job, count),
      unconfined: () => time("unconfined", job, count),
    });
    rows.push([title, ms(confined), ms(unconfined), ratio(confined, unconfined)]);
  }
  table("Files, in a project of 100,000", ["Job", "Confined", "Unconfined", "Ratio"], rows);
}
