import { core } from "../internals.ts";

const OPERATION = 0;
/** Ids count up, so operations that began in the same turn lie this close together. */
const NEARBY = 64;

/** For use while a message is handled, when the Worker is not waiting for the next one. */
export function nothingPending(): boolean {
  try {
    return core.getAllLeakTraces().size === 0;
  } catch {
    return false;
  }
}

/** Later in that turn: no timer or operation has begun, but for the wait for the next message. */
export function onlyListening(): boolean {
  const pending = core.getAllLeakTraces();
  const id = Number(pending.get(OPERATION));
  if (pending.size !== 1 || Number.isNaN(id)) return false;
  let count = 0;
  for (let other = Math.max(0, id - NEARBY); other <= id + NEARBY; other++) {
    const trace = core.getLeakTraceForPromise({ [core.promiseIdSymbol]: other });
    if (typeof trace === "string") count++;
  }
  return count === 1;
}
