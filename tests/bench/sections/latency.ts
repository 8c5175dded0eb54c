import { scratch } from "../../support/scratch.ts";
import { each, interleaved, medians, ms, paced, quantile, ratio, table } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { LANGUAGES, square } from "../tools.ts";

export default async function latency({ baseline, rounds }) {
  using space = scratch();
  await stock(space, LANGUAGES.map((language) => square(language)));
  await using kiln = await toolkiln(space);
  await using base = await baseline();
  const samples = await interleaved(rounds(100), {
    floor: () => paced(base, "floor"),
    ...each(LANGUAGES, (name) => paced(kiln, name)),
  });
  const spawned = await medians(rounds(15), each(LANGUAGES, (name) => paced(base, name)));
  const floor = quantile(samples.floor);
  table(
    `One call after 100 ms of quiet (the floor: ${ms(floor)})`,
    ["Language", "Median", "To the floor", "99th percentile", "Process per call, median"],
    LANGUAGES.map((name) => {
      const median = quantile(samples[name]);
      const slowest = quantile(samples[name], 0.99);
      return [name, ms(median), ratio(median, floor), ms(slowest), ms(spawned[name])];
    }),
  );
}
