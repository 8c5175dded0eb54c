import { parseArgs } from "node:util";
import { stress } from "./harness.ts";
import { lacksSmallDisk } from "./small_disk.ts";

const { values } = parseArgs({
  options: { seed: { type: "string", default: "1" }, kills: { type: "string", default: "500" } },
});
const kills = Number(values.kills);
if (Deno.build.os !== "linux" || !(Number.isInteger(kills) && kills > 0)) {
  console.error("Usage, on Linux: deno task stress [--seed SEED] [--kills COUNT]");
  Deno.exit(2);
}

const fillDisks = !lacksSmallDisk();
if (!fillDisks) console.log("Skipping full disks: mounting a tmpfs needs root.");
const began = Date.now();
const onKill = (killed) => {
  if (killed % 50 === 0) {
    console.log(`${killed} kills, ${Math.round((Date.now() - began) / 1000)} s`);
  }
};
const counts = await stress({ seed: values.seed, kills, fillDisks, onKill });
for (const event of Object.keys(counts).sort()) {
  console.log(`${String(counts[event]).padStart(7)} ${event}`);
}
console.log(`Seed ${values.seed}: nothing was lost, mixed up or left behind in ${kills} kills.`);
