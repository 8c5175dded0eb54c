/*
 * The main thread of a tool's process. It speaks to the server and runs no tool code. Each call gets
 * a new Worker, which is started as soon as the call before it has been answered.
 */
import { Channel } from "./host/channel.ts";
import { saveProcessState } from "./host/process_state.ts";
import { ToolThread } from "./host/tool_thread.ts";
import type { Greeting } from "./messages.ts";

const MEMORY_POLL_MS = 20;
/** An ended Worker does not give back all its memory, so the process is replaced in its turn. */
const MAX_THREADS = 100;

const channel = new Channel();
const greeting: Greeting = JSON.parse(await channel.waitForLine());
// A call is usually waiting for the first Worker, so that one does nothing ahead of time.
let thread = new ToolThread({ ...greeting, preload: false, lastUsed: [] });
let threads = 1;
let preload = true;
const restoreProcessState = saveProcessState();

/** Waits until a Worker is ready for a call, replacing one that stops. */
async function awaitReady(): Promise<void> {
  const report = await thread.next();
  if (report.kind === "stopped") await replaceThread(JSON.parse(report.payload));
}

async function replaceThread(lastUsed: string[]): Promise<void> {
  thread.terminate();
  restoreProcessState();
  thread = new ToolThread({ ...greeting, preload, lastUsed });
  threads++;
  if ((await thread.next()).kind === "ready") return;
  if (!preload) Deno.exit(1);
  // A package did something that a call could notice, and it would do so in every Worker.
  preload = false;
  await replaceThread(lastUsed);
}

/** Ends the process if it grows past `limit` while `isRunning`. */
function watchMemory(limit: number, isRunning: () => boolean): void {
  // Unlike `setInterval`, this timer does not load Deno's Node.js layer.
  const signal = AbortSignal.timeout(MEMORY_POLL_MS);
  signal.onabort = () => {
    if (!isRunning()) return;
    if (Deno.memoryUsage().rss <= limit) return watchMemory(limit, isRunning);
    channel.send("exit", "-", '{"limit":"memory"}');
    Deno.exit(1);
  };
}

/** Passes a call to the Worker, and relays messages both ways until the Worker replies. */
async function relayCall(line: string): Promise<void> {
  const id = line.slice("call ".length, line.indexOf(" ", "call ".length));
  let running = true;
  let unanswered = 0;
  thread.post(line);
  if (greeting.memoryBytes) watchMemory(greeting.memoryBytes, () => running);
  while (running) {
    const { kind, payload } = await thread.next();
    if (kind === "stopped") {
      // A kept-alive tool crashed between calls.
      await replaceThread(JSON.parse(payload));
      thread.post(line);
      continue;
    }
    running = kind !== "result" && kind !== "error";
    if (!running) channel.markEndOfOutput(id);
    channel.send(kind, id, payload);
    if (kind === "call" && unanswered++ === 0) {
      channel.forward(() => running && unanswered > 0, (answer) => {
        unanswered--;
        thread.post(answer);
      });
    }
  }
}

await awaitReady();
for (;;) {
  channel.send("ready", "-", Deno.pid);
  let line;
  // An answer may come for a tool that returned without waiting for it.
  do line = await channel.waitForLine(); while (!line.startsWith("call "));
  await relayCall(line);
  if ((thread.isNative || threads >= MAX_THREADS) && !greeting.keepAlive) Deno.exit(0);
  await awaitReady();
}
