import assert from "node:assert/strict";
import { join } from "node:path";
import { open } from "../../support/kiln.ts";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";
import { dice } from "./dice.ts";
import { CommandLine, Server } from "./fronts.ts";
import { fillOne, killOne } from "./havoc.ts";
import { draftsIn, processesIn, scratchIn } from "./leftovers.ts";
import { isReady, ModelTool, presentOf } from "./model.ts";
import { smallDisk } from "./small_disk.ts";
import { step } from "./steps.ts";
import { entryOf, SCOPES } from "./versions.ts";

const SERVERS = 4;
const TOOLS = 10;
/** Kills wait for work, so that a slow machine tests as much as a quick one. */
const STEPS_A_KILL = 4;

/**
 * Has four servers and the command line work on one project until `kills` processes have been
 * killed, and throws if anything is wrong. The seed fixes each actor's random numbers;
 * how the actors interleave is up to the system. Gives the number of times that each thing happened.
 */
export async function stress({ seed, kills, fillDisks, onKill = () => {} }) {
  using space = scratch();
  using mounts = new DisposableStack();
  const temp = space.env.TMPDIR = join(space.root, "temp");
  for (const folder of [temp, space.state]) Deno.mkdirSync(folder);
  const disks = (fillDisks ? [space.project, space.state, temp] : [])
    .map((folder) => mounts.use(smallDisk(folder)));
  space.write(".git/HEAD", "");
  for (const scope of SCOPES) space.write(scope, scope);

  await using observer = open(space, { actor: "user" });
  const tools = Array.from({ length: TOOLS }, (_, n) => new ModelTool(`t${n}`, observer));
  const servers = Array.from({ length: SERVERS }, () => new Server(space));
  const fronts = [...servers, new CommandLine(space)];
  const counts = {};
  const count = (event) => counts[event] = (counts[event] ?? 0) + 1;
  let [steps, killed] = [0, 0];
  const faults = [];
  const unexpected = new Set();

  async function repeat(actor, work) {
    const own = dice(seed, actor);
    try {
      while (killed < kills && faults.length === 0) await work(own);
    } catch (error) {
      faults.push(error);
    }
  }

  await Promise.all([
    ...fronts.map((front, index) =>
      repeat(index, async (dice) => {
        await front.ready();
        await step(front, { tools, dice, count, unexpected });
        steps++;
      })
    ),
    repeat("killer", async (dice) => {
      await dice.delay(100);
      const event = steps > (killed + 2) * STEPS_A_KILL && await killOne(fronts, dice);
      if (event) count(event), onKill(++killed);
    }),
    fillDisks && repeat("filler", async (dice) => {
      await dice.delay(1500);
      await fillOne(disks, dice);
      count("disks filled");
    }),
  ]);
  const closed = await Promise.allSettled(fronts.map((front) => front.close()));
  faults.push(...closed.flatMap(({ reason }) => reason ?? []));
  if (faults.length > 0) throw faults[0];

  await checkTools(space, tools);
  const left = () => [...processesIn(space), ...scratchIn(temp)];
  await until(() => left().length === 0).catch(() => assert.deepEqual(left(), []));
  assert.deepEqual([space.project, space.state].flatMap(draftsIn), []);
  assert.deepEqual([...unexpected], []);
  return counts;
}

/** A new server finds every revision, runs just the tools that are ready, and can write. */
async function checkTools(space, tools) {
  const server = new Server(space);
  await server.ready();
  try {
    for (const tool of tools) {
      tool.check([tool.state], "at the end");
      tool.checkHistory();
      const { error } = await tool.call((args) => server.call(tool.name, args));
      if (isReady(tool.state)) assert.equal(error, undefined);
      else assert.match(error, presentOf(tool.state) ? /pending/ : /No tool is named/);
    }
    const { error } = await server.add(entryOf("last", { id: "last", language: "javascript" }));
    assert.equal(error, undefined);
  } finally {
    await server.close();
  }
}
