import { scratch } from "../../support/scratch.ts";
import { medians, ms, pause, ratio, table } from "../measure.ts";
import { stock, toolkiln } from "../servers.ts";
import { LANGUAGES, square } from "../tools.ts";

const BURST = 24;

/** Milliseconds a call, over a fixed stretch of time. */
async function sustained(step, size) {
  await pause(100);
  let calls = 0;
  const began = performance.now();
  while (performance.now() - began < 300) calls += await step().then(() => size);
  return (performance.now() - began) / calls;
}

const backToBack = (server, name) => sustained(() => server.square(name), 1);
const bursts = (server, name) =>
  sustained(() => Promise.all(Array.from({ length: BURST }, () => server.square(name))), BURST);

export default async function rate({ baseline, rounds }) {
  using space = scratch();
  const kept = (language) => square(language, { name: `kept_${language}`, keep_alive: true });
  const tools = LANGUAGES.map((language) => square(language));
  await stock(space, [...tools, ...LANGUAGES.map(kept)]);
  await using base = await baseline();
  await using stack = new AsyncDisposableStack();
  // All in the same rounds, so that a slow spell of the machine falls on no one language.
  const subjects = { floor: () => backToBack(base, "floor") };
  for (const { name, language } of tools) {
    const kiln = stack.use(await toolkiln(space));
    subjects[`serial ${name}`] = () => backToBack(kiln, name);
    subjects[`spawned serial ${name}`] = () => backToBack(base, language);
    subjects[`burst ${name}`] = () => bursts(kiln, name);
    subjects[`spawned burst ${name}`] = () => bursts(base, language);
    subjects[`kept ${name}`] = () => backToBack(kiln, `kept_${language}`);
  }
  const time = await medians(rounds(9), subjects);
  const cell = (key, other = `spawned ${key}`) =>
    `${ms(time[key])}, ${ratio(time[other], time[key])}`;
  const rows = tools.map(({ name }) => [
    name,
    cell(`serial ${name}`),
    cell(`burst ${name}`),
    cell(`kept ${name}`, "floor"),
  ]);
  table("Time a call, and rate", [
    "Language",
    "Back to back, to process per call",
    `Bursts of ${BURST}, to process per call`,
    "`keep_alive`, to the floor",
  ], rows);
}
