import { scratch } from "../../support/scratch.ts";
import { medians, ms, pause, ratio, table, timed } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";

async function startTime(start) {
  let server;
  await pause(50);
  const time = await timed(async () => server = await start());
  await server.close();
  return time;
}

export default async function start({ baseline, rounds }) {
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
