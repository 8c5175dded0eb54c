/* A tool's process. This thread speaks to the server; tool code runs in a Worker. */
import { Channel } from "./host/channel.ts";
import { rememberProcess } from "./host/process_state.ts";
import { ToolThread } from "./host/tool_thread.ts";
import { core } from "./internals.ts";
import { type Greeting, TIDY } from "./messages.ts";

/** A Worker that is this slow to tidy up is still running tool code, and cannot be stopped. */
const TIDY_MS = 3_000;
const MEMORY_POLL_MS = 20;
/** An ended Worker does not give back all its memory, so the process is replaced in its turn. */
const MAX_THREADS = 100;
/** Each call adds about a kilobyte to the process, even in a Worker that stays clean. */
const MAX_CALLS = 4_000;

const channel = new Channel();
const greeting: Greeting = JSON.parse(await channel.waitForLine());
let thread = new ToolThread(greeting);
let threads = 1;
const restoreProcess = rememberProcess();

async function untilReady(): Promise<void> {
  // A package has ended the Worker as it loaded, and would end the next one too.
  if ((await thread.next()).kind !== "ready") Deno.exit(1);
}

async function replaceThread(): Promise<void> {
  thread.end();
  restoreProcess();
  thread = new ToolThread(greeting);
  await untilReady();
}

function checkMemory(): void {
  if (Deno.memoryUsage().rss <= greeting.memoryBytes!) return;
  channel.send("exit", "-", '{"limit":"memory"}');
  Deno.exit(1);
}

async function serve(line: string): Promise<void> {
  const id = line.slice("call ".length, line.indexOf(" ", "call ".length));
  let awaited = 0;
  thread.post(line);
  for (;;) {
    const report = await thread.next();
    if (report.kind === "spent") {
      await replaceThread();
      thread.post(line);
    } else if (report.kind === "result" || report.kind === "error") {
      awaited = 0;
      channel.endOutput(id);
      return channel.send(report.kind, id, report.payload);
    } else if (report.kind === "progress" || report.kind === "call") {
      channel.send(report.kind, id, report.payload);
      if (report.kind === "call" && awaited++ === 0) {
        channel.forward(() => awaited > 0, (answer) => {
          awaited--;
          thread.post(answer);
        });
      }
    }
  }
}

async function tidy(): Promise<void> {
  thread.post(TIDY);
  const deadline = core.createSystemInterval(() => Deno.exit(1), TIDY_MS, true);
  let report = await thread.next();
  core.cancelTimer(deadline);
  // The Worker may have cached what it saw, such as the time zone.
  const changed = !greeting.keepAlive && restoreProcess();
  if (report.kind === "clean" && !changed) report = await thread.next();
  if (report.kind === "ready" && !changed) return;
  if (++threads > MAX_THREADS) Deno.exit(0);
  await replaceThread();
}

await untilReady();
for (let calls = 1;; calls++) {
  channel.send("ready", "-", Deno.pid);
  let line;
  // An answer may come for a tool that returned without waiting for it.
  do line = await channel.waitForLine(); while (!line.startsWith("call "));
  const watch = greeting.memoryBytes &&
    core.createSystemInterval(checkMemory, MEMORY_POLL_MS, true);
  await serve(line);
  if (watch) core.cancelTimer(watch);
  if (calls >= MAX_CALLS && !greeting.keepAlive) Deno.exit(0);
  await tidy();
}
