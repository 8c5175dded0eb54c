import { LINUX } from "../sandbox/start.ts";
import { lacks } from "../support/runtimes.ts";
import { checkRandomChanges } from "./random_changes.ts";

Deno.test(
  "random changes are undone to the identical tree",
  { ignore: !LINUX || lacks("python") },
  () => checkRandomChanges({ seed: 1, runs: 20, serverKills: 0 }),
);
