import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { each, medians, ms, paced, pause, ratio, table, timed } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { LANGUAGES, square } from "../tools.ts";

export default async function runs({ rounds }) {
  using space = scratch();
  await stock(space, LANGUAGES.map((language) => square(language)));
  await using kiln = await toolkiln(space);
  let n = 0;
  async function run(language) {
    // Each run has a source of its own, so that nothing compiled for one can serve the next.
    const source = `${square(language).source}\n${language.endsWith("script") ? "//" : "#"} ${++n}`;
    await pause(100);
    return await timed(async () => {
      const { result } = await kiln.call("run_code", { language, source, arguments: { n } });
      assert.equal(result, n * n);
    });
  }
  const times = await medians(rounds(20), {
    ...each(LANGUAGES, (name) => paced(kiln, name)),
    ...each(LANGUAGES, run, "run "),
  });
  table(
    "One run with no packages after 100 ms of quiet, median",
    ["Language", "Stored call", "Run", "Run to stored call"],
    LANGUAGES.map((name) => {
      const [stored, once] = [times[name], times[`run ${name}`]];
      return [name, ms(stored), ms(once), ratio(once, stored)];
    }),
  );
}
