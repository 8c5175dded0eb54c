import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, paced, pause, ratio, table, timed } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { LANGUAGES, square } from "../tools.ts";

/** Clients list the tools as soon as they connect, and call one some time later. */
async function firstCall(start, name) {
  await using server = await start();
  await server.ask("tools/list");
  return await paced(server, name);
}

export default async function first({ baseline, rounds }) {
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
