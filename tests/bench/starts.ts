import { scratch } from "../support/scratch.ts";
import { paced } from "./calls.ts";
import { each, medians, ms, pause, ratio, table, timed } from "./measure.ts";
import { stock, toolkiln } from "./servers.ts";
import { LANGUAGES, square } from "./tools.ts";

async function startTime(start) {
  let server;
  await pause(50);
  const time = await timed(async () => server = await start());
  await server.close();
  return time;
}

/** Clients list the tools as soon as they connect, and call one some time later. */
async function firstCall(start, name) {
  await using server = await start();
  await server.ask("tools/list");
  return await paced(server, name);
}

export async function start({ baseline, rounds }) {
  using empty = scratch();
  using full = scratch();
  await stock(full, [], 1000);
  const time = await medians(rounds(30), {
    floor: () => startTime(baseline),
    "0": () => startTime(() => toolkiln(empty)),
    "1,000": () => startTime(() => toolkiln(full, ["--trust-catalog"])),
  });
  table(
    `Start to \`initialize\` answered (the floor: ${ms(time.floor)})`,
    ["Tools stored", "Median", "To the floor"],
    ["0", "1,000"].map((tools) => [tools, ms(time[tools]), ratio(time[tools], time.floor)]),
  );
}

export async function first({ baseline, rounds }) {
  using space = scratch();
  await stock(space, LANGUAGES.map((language) => square(language)));
  await using kiln = await toolkiln(space);
  await using base = await baseline();
  let added = 0;
  async function addAndCall(language) {
    const name = `added_${added++}`;
    const { source } = square(language);
    const comment = language.endsWith("script") ? "//" : "#";
    await pause(300);
    return await timed(async () => {
      await kiln.call(
        "add_tool",
        square(language, { name, source: `${source}\n${comment} ${name}` }),
      );
      await kiln.square(name);
    });
  }
  const time = await medians(rounds(15), {
    ...each(LANGUAGES, (name) => paced(base, name), "spawned "),
    ...each(LANGUAGES, (name) => firstCall(() => toolkiln(space), name), "first "),
    ...each(LANGUAGES, addAndCall, "added "),
  });
  table(
    "Cold calls, to process per call (Bash: to JavaScript's)",
    ["Language", "First call in a new server", "`add_tool` and its first call"],
    LANGUAGES.map((name) => {
      const spawned = time[`spawned ${name === "bash" ? "javascript" : name}`];
      const cell = (time) => `${ms(time)}, ${ratio(time, spawned)}`;
      return [name, cell(time[`first ${name}`]), cell(time[`added ${name}`])];
    }),
  );
}

export async function catalog({ rounds }) {
  await using stack = new AsyncDisposableStack();
  const sizes = [1, 1000, 5000];
  const servers = {};
  for (const size of sizes) {
    const space = stack.use(scratch());
    await stock(space, [square("python")], size - 1);
    servers[size] = stack.use(await toolkiln(space, ["--trust-catalog"]));
    await servers[size].ask("tools/list");
  }
  const time = await medians(rounds(60), each(sizes, (size) => paced(servers[size], "python")));
  table(
    "A call as the catalog grows",
    ["Tools stored", "Median", "To one tool"],
    sizes.map((size) => [size, ms(time[size]), ratio(time[size], time[1])]),
  );
}
