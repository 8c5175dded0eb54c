import { delay } from "../../../lib/concurrency/delay.ts";
import { descendants } from "../../support/processes.ts";
import { commandOf } from "./leftovers.ts";

/** Kills one server, command or worker, and says which kind. Nothing if there was none to kill. */
export async function killOne(fronts, dice) {
  const aim = dice.pick(["worker", "worker", "front", "writer", "writer"]);
  if (aim === "worker") return killWorker(fronts, dice) && "workers killed";
  const front = aim === "writer" ? await writer(fronts) : dice.pick(alive(fronts));
  try {
    front?.kill();
  } catch {
    // A command ended by itself just now.
    return;
  }
  return front && `servers and commands killed ${aim === "writer" ? "in a write" : "at any time"}`;
}

const alive = (fronts) => fronts.filter(({ child }) => child);

function killWorker(fronts, dice) {
  const workers = alive(fronts).flatMap(({ child }) => descendants(child.pid))
    .filter((pid) => !commandOf(pid).includes("toolkiln-reaper"));
  try {
    if (workers.length > 0) Deno.kill(Number(dice.pick(workers)), "SIGKILL");
    return workers.length > 0;
  } catch {
    return false;
  }
}

/** Waits a little for a front to hold the catalog's lock, as chance alone would seldom find one. */
async function writer(fronts) {
  for (const deadline = Date.now() + 1000; Date.now() < deadline;) {
    const locks = Deno.readTextFileSync("/proc/locks");
    const found = alive(fronts).find(({ child }) => locks.includes(` WRITE ${child.pid} `));
    if (found) return found;
    await delay(1);
  }
}

/** Fills one of the disks for a moment. */
export async function fillOne(disks, dice) {
  const disk = dice.pick(disks);
  disk.fill(dice.pick([0, 0, 1, 2, 4, 16]));
  await dice.delay(800);
  disk.free();
}
