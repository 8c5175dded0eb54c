/* The thread in which tool code runs, with the tool's scopes as its Deno permissions. */
import { parseExact } from "../../lib/json/exact.ts";
import { whenSettled } from "./internals.ts";
import { type Greeting, packed, type Report, TIDY } from "./messages.ts";
import { Builtins } from "./worker/builtins.ts";
import { Cleanliness } from "./worker/cleanliness.ts";
import { closeRoutes } from "./worker/close_routes.ts";
import { closeContext, hearAnswer, openContext } from "./worker/context.ts";
import { encode } from "./worker/encode.ts";
import { entryPointOf } from "./worker/entry_point.ts";
import { faultOf } from "./worker/fault.ts";
import { Modules } from "./worker/modules.ts";
import { nothingPending } from "./worker/pending.ts";
import { refusePrograms } from "./worker/refuse_programs.ts";
import { Sources } from "./worker/sources.ts";

/** Deno keeps every module callback, so a Worker that has made this many is replaced. */
const MAX_RETAINED = 2_000;

const scope = globalThis as unknown as { postMessage?(text: string): void; close(): void };
const post = scope.postMessage!.bind(scope);
const report = (report: Report): void => post(packed(report));
const close = scope.close.bind(scope);
const { stringify } = JSON;

let keepAlive: boolean;
let sources: Sources;
let modules: Modules;
let cleanliness: Cleanliness | undefined;
let load: () => Promise<(...args: unknown[]) => unknown>;
let loaded: ReturnType<typeof load> | undefined;
let calling = false;
/** An error went uncaught, so nothing more may run here. */
let crashed = false;

function reply(kind: "result" | "error", payload: string): void {
  if (!calling) return;
  calling = false;
  closeContext();
  report({ kind, payload });
}

function fail(thrown: unknown): void {
  const fault = faultOf(thrown, (url, line, column) => sources.locate(url, line, column));
  if (calling) reply("error", stringify(fault));
  else if (keepAlive) console.error(`Between calls: ${fault.type}: ${fault.message}`);
}

function crash(event: Event): void {
  event.preventDefault();
  crashed = true;
  fail("reason" in event ? event.reason : (event as ErrorEvent).error);
}

/** Stops all code in this thread at once. The host's `terminate` would let it run on for a while. */
function retire(): void {
  report({ kind: "spent" });
  close();
}

function exit(code: unknown = 0): void {
  const error = new Error(`The tool exited with status ${code} before it returned a result.`);
  fail(Object.assign(error, { name: "Exit" }));
  retire();
}

async function call(json: string): Promise<void> {
  if (crashed) return retire();
  calling = true;
  try {
    const args = parseExact(json);
    const context = openContext(report);
    const main = await (loaded ??= load());
    reply("result", encode(await main(args, context), "result"));
  } catch (error) {
    fail(error);
  }
}

async function prepare(): Promise<void> {
  try {
    await modules.prepare();
  } catch {
    // The call meets the same error, and has someone to tell.
  }
  // So does it meet an uncaught one, rather than have Worker after Worker replaced.
  crashed = false;
  report({ kind: "ready" });
}

function tidy(): void {
  if (crashed) return retire();
  if (keepAlive) return report({ kind: "ready" });
  if (!cleanliness!.holds() || modules.retained > MAX_RETAINED) return retire();
  report({ kind: "clean" });
  loaded = undefined;
  modules.forget();
  prepare();
}

function greet(greeting: Greeting): void {
  keepAlive = greeting.keepAlive;
  const builtins = new Builtins();
  sources = new Sources(greeting, builtins);
  modules = new Modules(sources, builtins, greeting.entryPoint);
  load = async () => {
    try {
      return entryPointOf(await modules.runEntry(), greeting.entryPoint);
    } catch (error) {
      // A kept-alive tool tries again from the start.
      crashed ||= keepAlive;
      throw error;
    }
  };
  delete scope.postMessage;
  // It can write a heap snapshot to any path, past Deno's permissions.
  Object.assign(globalThis, { gc: undefined });
  Object.assign(Deno, { exit });
  scope.close = exit;
  builtins.guard((name, exports) =>
    name === "process" ? Object.assign(exports, { exit, reallyExit: exit }) : exports
  );
  if (typeof greeting.permissions === "object") builtins.guard(refusePrograms);
  if (greeting.closeRoutes) closeRoutes(builtins);
  // An error before this point is the runner's own, and ends the process with its message.
  addEventListener("error", crash);
  addEventListener("unhandledrejection", crash);
  if (!keepAlive) {
    cleanliness = new Cleanliness(Object.values(greeting.files).map(({ code }) => code));
    builtins.cleanliness = cleanliness;
  }
  prepare();
}

function hear(data: Greeting | string): void {
  if (typeof data !== "string") return greet(data);
  if (data === TIDY) {
    if (keepAlive) return tidy();
    // An operation that ended in this same turn is no longer pending, but its sequel has yet to run.
    return nothingPending() ? whenSettled(tidy) : retire();
  }
  const [head, kind, id] = /^(\w+) (\S+) /.exec(data)!;
  const payload = data.slice(head.length);
  if (kind === "call") call(payload);
  else hearAnswer(id, { kind, payload });
}

addEventListener("message", (event) => hear((event as MessageEvent).data));
