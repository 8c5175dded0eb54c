import { Errno, syscall } from "../kernel/libc.ts";
import { type CallName, ERROR, SYS } from "../kernel/numbers.ts";
import { pollNow, READABLE, waitBriefly, watch } from "../kernel/poller.ts";
import { attributeCalls } from "./calls/attributes.ts";
import { entryCalls } from "./calls/entries.ts";
import { listingCalls } from "./calls/listing.ts";
import { networkCalls } from "./calls/network.ts";
import { openCalls } from "./calls/open.ts";
import { programCalls } from "./calls/programs.ts";
import { renameCalls } from "./calls/rename.ts";
import { signalCalls } from "./calls/signals.ts";
import type { Answer, CallFamily, Handler, SupervisedTree } from "./family.ts";
import { routeMachineFiles } from "./machine/routing.ts";
import { Notification } from "./notification.ts";

const FAMILIES: ((tree: SupervisedTree) => CallFamily)[] = [
  attributeCalls,
  entryCalls,
  listingCalls,
  networkCalls,
  openCalls,
  programCalls,
  renameCalls,
  signalCalls,
];

/** A busy tool is served for this long before the event loop gets its next turn. */
const SLICE_MS = 4;
/** Since Linux 6.6, this setting makes a tool and its supervisor take turns on one CPU. */
const [SET_FLAGS, SYNC_WAKE_UP] = [0x40082104, 1];

/** Answers the system calls that a tree's filter hands over. Returns a function that stops it. */
export function supervise(descriptor: number, tree: SupervisedTree): () => Promise<void> {
  const listener = { descriptor };
  const families = FAMILIES.map((family) => family(tree));
  const inner = Object.assign({}, ...families.map(({ handlers }) => handlers));
  families.push(routeMachineFiles(inner, tree));
  const handlers = new Map<number, Handler>(
    families.flatMap(({ handlers }) => Object.entries(handlers))
      .map(([name, handler]) => [SYS[name as CallName], handler]),
  );
  syscall(SYS.ioctl, descriptor, SET_FLAGS, SYNC_WAKE_UP);
  let serving = false;

  const watching = watch(descriptor, READABLE, (events) => {
    if (!(events & READABLE)) stopListening();
    // The event may be for a call that the last burst has answered, and receiving would then block.
    else if (!serving && pollNow(descriptor) & READABLE) {
      serveBurst().finally(() => serving = false);
    }
  });

  /**
   * Going through the event loop costs many times what a call does, and calls come in bursts. So
   * after each one, the supervisor waits a moment for the next.
   */
  async function serveBurst(): Promise<void> {
    serving = true;
    const until = performance.now() + SLICE_MS;
    let nextTurn: Promise<void> | undefined;
    do {
      const call = Notification.receive(listener);
      const pending = call && dispatch(call, handlers.get(call.number)!);
      // A handler that really waits, as for a connection, must not hold up the tool's other calls.
      if (pending) await Promise.race([pending, nextTurn ??= new Promise(setImmediate)]);
    } while (performance.now() < until && waitBriefly(listener.descriptor));
  }

  function stopListening(): void {
    listener.descriptor = -1;
    watching.close();
  }

  return async () => {
    stopListening();
    await Promise.all(families.map((family) => family.close?.()));
  };
}

/**
 * Runs a handler and sends its answer. A failure that the handler did not expect refuses the call.
 */
function dispatch(call: Notification, handler: Handler): Promise<void> | void {
  const answer = (result: Answer): void => void (typeof result === "number" && call.answer(result));
  const fail = (error: unknown): void =>
    call.answer(-(error instanceof Errno ? error.number : ERROR.EACCES));
  try {
    const result = handler(call);
    return result instanceof Promise ? result.then(answer, fail) : answer(result);
  } catch (error) {
    fail(error);
  }
}
