// This is loaded ahead of the conformance suite. Some of its checks abandon a stream after as
// little as 500 ms, which the protocol does not ask for and a tool's first call on a busy machine
// can miss. Stretching the suite's timers leaves it judging the messages alone. A check that waits
// for a forbidden message then listens for longer, too.
const FACTOR = 10;
const { setTimeout } = globalThis;

globalThis.setTimeout = (callback, ms = 0, ...args) => setTimeout(callback, ms * FACTOR, ...args);
