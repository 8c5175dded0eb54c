import { scratch } from "../../support/scratch.ts";
import { figure, pause, ratio, table } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { LANGUAGES, square } from "../tools.ts";

function proc(path) {
  try {
    return Deno.readTextFileSync(`/proc/${path}`);
  } catch {
    return "";
  }
}

const entries = (folder) => [...Deno.readDirSync(folder)];
const statOf = (pid) => proc(`${pid}/stat`).replace(/^.*\) /, "").split(" ").map(Number);

/** The process and all beneath it. */
function treeOf(pid) {
  const pids = entries("/proc").map(({ name }) => Number(name)).filter(Boolean);
  const parents = new Map(pids.map((pid) => [pid, statOf(pid)[1]]));
  const tree = [pid];
  for (const member of tree) tree.push(...pids.filter((pid) => parents.get(pid) === member));
  return tree;
}

function megabytes(pids, field) {
  const line = new RegExp(`^${field}: +(\\d+)`, "m");
  return pids.reduce(
    (sum, pid) => sum + Number(line.exec(proc(`${pid}/smaps_rollup`))?.[1] ?? 0),
    0,
  ) / 1024;
}

function filesIn(folder) {
  return entries(folder).reduce(
    (sum, { name, isDirectory }) => sum + (isDirectory ? filesIn(`${folder}/${name}`) : 1),
    0,
  );
}

async function idle(space, baseline) {
  await using kiln = await toolkiln(space);
  await using base = await baseline();
  await Promise.all([kiln.ask("tools/list"), base.ask("tools/list"), pause(10_000)]);
  const ticks = () => statOf(kiln.child.pid)[11] + statOf(kiln.child.pid)[12];
  const before = ticks();
  await pause(5_000);
  const [ours, floor] = [kiln, base].map(({ child }) => megabytes([child.pid], "Rss"));
  const others = treeOf(kiln.child.pid).length - 1;
  return `${figure(ours)} MB, ${ratio(ours, floor)} the floor; ${others} other processes; ` +
    `${(ticks() - before) * 10} ms of CPU in 5 s`;
}

async function fifty(space, names) {
  await using kiln = await toolkiln(space);
  for (const name of names) await kiln.square(name);
  await pause(1_000);
  const tree = treeOf(kiln.child.pid);
  return `${figure(megabytes(tree, "Pss"))} MB in ${tree.length} processes`;
}

/** Workers come and go, so each half of the run is judged by its highest reading. */
async function growth(space, names, calls) {
  await using kiln = await toolkiln(space);
  async function peaks() {
    let most = [0, 0, 0, 0];
    for (let call = 1; call <= calls; call++) {
      await kiln.square(names[call % names.length]);
      if (call % 500 > 0) continue;
      await pause(200);
      const { pid } = kiln.child;
      const memory = [megabytes([pid], "Pss_Anon"), megabytes(treeOf(pid), "Pss")];
      const now = [...memory, entries(`/proc/${pid}/fd`).length, filesIn(space.root)];
      most = most.map((old, at) => Math.max(old, now[at]));
    }
    return most.map(figure);
  }
  // Calls that wait make a pool grow, and that is not the growth in question.
  for (const name of names) await Promise.all(Array.from({ length: 500 }, () => kiln.square(name)));
  const [before, now] = [await peaks(), await peaks()];
  return ["MB in the server", "MB in all", "descriptors", "files"].map((unit, at) =>
    `${before[at]} → ${now[at]} ${unit}`
  )
    .join("; ");
}

export default async function memory({ baseline, rounds }) {
  if (Deno.build.os !== "linux") return console.log("\nMemory is read from /proc, on Linux only.");
  using space = scratch();
  const tools = Array.from(
    { length: 50 },
    (_, n) => square(LANGUAGES[n % LANGUAGES.length], { name: `tool_${n}` }),
  );
  await stock(space, tools);
  const names = tools.map(({ name }) => name);
  const calls = rounds(20_000);
  table("Memory", ["Measure", "Result"], [
    ["Idle server, resident", await idle(space, baseline)],
    ["50 tools each called once, proportional", await fifty(space, names)],
    [
      `Peaks in ${calls} calls, and in ${calls} more`,
      await growth(space, names.slice(0, 5), calls),
    ],
  ]);
}
