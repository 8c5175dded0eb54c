import { scratch } from "../../support/scratch.ts";
import { addServer } from "../../upstreams/setup.ts";
import { medians, ms, pause, ratio, table, timed } from "../measure.ts";
import { toolkiln } from "../servers.ts";

const CALLS = 100;
const SOURCES = {
  javascript: `export async function main(_, { call }) {
    let sum = 0;
    for (let n = 0; n < ${CALLS}; n++) sum += (await call("other/floor", { n })).result;
    return sum;
  }`,
  python: `from toolkiln import call
def main():
    return sum(call("other/floor", {"n": n})["result"] for n in range(${CALLS}))`,
};
const SUM = (CALLS - 1) * CALLS * (2 * CALLS - 1) / 6;

export default async function servers({ baseline, rounds }) {
  using space = scratch();
  await addServer(space, "other", baseline.program);
  await using direct = await baseline();
  await using kiln = await toolkiln(space, ["--allow-tools"]);
  const paced = (work) => () => pause(100).then(() => timed(work));
  const subjects = {
    "A raw client, directly": paced(async () => {
      for (let n = 0; n < CALLS; n++) await direct.square("floor");
    }),
  };
  for (const [language, source] of Object.entries(SOURCES)) {
    const entry = { language, source, permissions: { tools: ["other/floor"] } };
    const input_schema = { type: "object" };
    await kiln.call("add_tool", { name: language, description: "Sums.", input_schema, ...entry });
    subjects[`A tool in ${language}`] = paced(async () => {
      if ((await kiln.call(language, {})).result !== SUM) throw new Error("The sum is wrong.");
    });
  }
  const times = Object.entries(await medians(rounds(20), subjects));
  table(
    `${CALLS} calls of another server's tool, one after another`,
    ["Caller", "Time", "Against direct"],
    times.map(([label, time]) => [label, ms(time), ratio(time, times[0][1])]),
  );
}
