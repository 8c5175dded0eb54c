import { hash } from "node:crypto";
import { delay } from "../../../lib/concurrency/delay.ts";

/** Random choices that follow from a seed. Each actor has its own, so that timing changes none. */
export function dice(...seed) {
  let throws = 0;
  const below = (bound) => hash("sha256", `${seed}:${throws++}`, "buffer").readUInt32BE() % bound;
  return {
    below,
    pick: (choices) => choices[below(choices.length)],
    delay: (mostMs) => delay(below(mostMs)),
  };
}
