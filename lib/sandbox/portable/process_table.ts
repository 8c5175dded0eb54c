import { SYSTEM_PATH } from "../lifetime/reaper.ts";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  bytes: number;
}

/** The living processes in `first`'s group, and all their descendants, as `ps` lists them. */
export async function listTree(first: number): Promise<ProcessRow[]> {
  const columns = ["pid=", "ppid=", "pgid=", "rss=", "stat="].flatMap((name) => ["-o", name]);
  const { stdout } = await new Deno.Command("ps", {
    args: ["-A", ...columns],
    clearEnv: true,
    env: { PATH: SYSTEM_PATH },
    stdin: "null",
  }).output();
  const rows = new TextDecoder().decode(stdout).split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter((cells) => cells.length === 5 && !cells[4].startsWith("Z"))
    .map((cells) => cells.map(Number))
    .map(([pid, parent, group, kib]) => ({ pid, parent, group, bytes: kib * 1024 }));
  const tree = new Set(rows.filter(({ group }) => group === first));
  for (const { pid } of tree) for (const row of rows) if (row.parent === pid) tree.add(row);
  return [...tree];
}
