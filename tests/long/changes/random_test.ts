import { LINUX } from "../../sandbox/start.ts";
import { lacks } from "../../support/runtimes.ts";
import { checkRandomChanges } from "../../changes/random_changes.ts";

Deno.test(
  "1,000 sequences of random changes and kills are undone to the identical tree",
  { ignore: !LINUX || lacks("python") },
  () => checkRandomChanges({ seed: 2, runs: 1_000, serverKills: 2 }),
);
