/*
 * The thread in which tool code runs, with the tool's scopes as its Deno permissions. It serves one
 * call and stops, unless the tool is kept alive.
 */
import { parseExact } from "../../../lib/json/exact.ts";
import { closeContext, deliverAnswer, openContext } from "./call/context.ts";
import { encode } from "./call/encode.ts";
import { arrange, EntryCall, installEntryWrapper, shareWithSource } from "./call/entry_call.ts";
import { type EntryPoint, findEntryPoint, type RunEntry } from "./modules/entry_point.ts";
import { describeThrown, mentionFailedScripts } from "./call/fault.ts";
import { FileOperations } from "./call/file_operations.ts";
import { watchAddOns } from "./guards/add_ons.ts";
import { guardWithoutKernel } from "./guards/without_kernel.ts";
import { formatReport, parseSentCall, type Report, type WorkerSetup } from "./messages.ts";
import { Builtins } from "./modules/builtins.ts";
import { Loader } from "./modules/loader.ts";
import { prepareEntry } from "./modules/prepare.ts";
import { Sources } from "./modules/sources.ts";
import { patchBuiltins } from "./node/patches.ts";

/** How long the server is left to pass a reply on, before a new Worker competes for the CPU. */
const REPLY_HEAD_START_MS = 2;
const EXIT_EVENTS = ["beforeExit", "exit"];

// Tool code may replace any global, so these are taken first.
const scope = globalThis as unknown as { postMessage?(text: string): void; close(): void };
const post = scope.postMessage!.bind(scope);
const close = scope.close.bind(scope);
const { stringify } = JSON;
const { wait } = Atomics;
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

const builtins = new Builtins();
const fileOperations = new FileOperations(builtins);
let setup: WorkerSetup;
let sources: Sources;
let loader: Loader;
let runEntry: RunEntry;
let entryPoint: EntryPoint | undefined;
let state: { kind: "preparing" | "idle" | "crashed" } | { kind: "calling"; call: EntryCall } = {
  kind: "preparing",
};

function report(report: Report): void {
  post(formatReport(report));
}

/**
 * Stops all code in this thread at once. The host's `terminate` would let it run on for a while.
 */
function stop(): void {
  let payload = "[]";
  try {
    payload = stringify([...builtins.usedNames.map((name) => `node:${name}`), ...sources.read]);
  } catch {
    // The tool has broken a built-in. The next Worker then compiles nothing ahead of its call.
  }
  report({ kind: "stopped", payload });
  close();
}

function reply(kind: "result" | "error", payload: string, next: "continue" | "stop"): void {
  state = { kind: "idle" };
  closeContext();
  report({ kind, payload });
  if (setup.keepAlive && next === "continue") return report({ kind: "ready", payload: "" });
  // The wait blocks the thread, so that no timer of the tool's runs after the reply.
  wait(NEVER_NOTIFIED, 0, 0, REPLY_HEAD_START_MS);
  stop();
}

function fail(thrown: unknown, next: "continue" | "stop"): void {
  const fault = describeThrown(thrown, (url, line, column) => sources.locate(url, line, column));
  mentionFailedScripts(fault, setup);
  if (state.kind === "calling") return reply("error", stringify(fault), next);
  if (state.kind === "preparing") return stop();
  console.error(`Between calls: ${fault.type}: ${fault.message}`);
  state = { kind: "crashed" };
}

function onUncaught(event: Event): void {
  event.preventDefault();
  fail("reason" in event ? event.reason : (event as ErrorEvent).error, "stop");
}

/** Stands in for every way to end the process. A script may well exit once `main` is done. */
function exit(code: unknown = 0): void {
  const outcome = state.kind === "calling" ? state.call.outcome : undefined;
  try {
    if (outcome && "error" in outcome) throw outcome.error;
    if (outcome) return reply("result", encode(outcome.value, "result"), "stop");
    const error = new Error(`The tool exited with status ${code} before it returned a result.`);
    throw Object.assign(error, { name: "Exit" });
  } catch (error) {
    fail(error, "stop");
    stop();
  }
}

async function serveCall(payload: string): Promise<void> {
  if (state.kind === "crashed") return stop();
  const call = new EntryCall();
  const calling = state = { kind: "calling", call } as const;
  try {
    const json = setup.blank ? await loadSentCode(payload) : payload;
    call.args = arrange(parseExact(json) as object, openContext(report), setup.order);
    shareWithSource(entryPoint ? undefined : call);
    entryPoint ??= findEntryPoint(await runEntry(), setup.entryPoint);
    const result = encode(await call.run(entryPoint), "result");
    await fileOperations.settle();
    if (!setup.keepAlive) await emitExitEvents();
    if (state === calling) reply("result", result, "continue");
  } catch (error) {
    // A kept-alive tool that failed to load tries again in a new Worker.
    if (state === calling) fail(error, entryPoint ? "continue" : "stop");
  }
}

/** Programs save their state in these listeners, which Node calls as the process ends. */
async function emitExitEvents(): Promise<void> {
  const process = builtins.ifUsed<NodeJS.EventEmitter>("process");
  for (let i = 0; i < EXIT_EVENTS.length; i++) {
    if (!process?.listenerCount(EXIT_EVENTS[i])) continue;
    process.emit(EXIT_EVENTS[i], 0);
    await fileOperations.settle();
  }
}

/** Native code may do anything that the tool can, so none of it runs ahead of the call. */
function onAddOn(): void {
  if (state.kind === "preparing") stop();
  else report({ kind: "native", payload: "" });
}

function installGuards(): void {
  delete scope.postMessage;
  // `gc` can write a heap snapshot to any path, past Deno's permissions.
  Object.assign(globalThis, { gc: undefined });
  Object.assign(Deno, { exit });
  scope.close = exit;
  builtins.patch("process", (process) => Object.assign(process, { exit, reallyExit: exit }));
}

function setUpModules(): void {
  sources = new Sources(setup, builtins);
  loader = new Loader(sources, builtins, setup.entryPoint);
}

function watchOwnCode(): void {
  fileOperations.trackDeno(sources.ownCode);
  if (setup.entryWrapped) installEntryWrapper(builtins);
}

/** Takes the code that came with a call to a blank worker, and returns the call's arguments. */
async function loadSentCode(payload: string): Promise<string> {
  const { code, json } = parseSentCall(payload);
  setup = { ...setup, ...code, preload: false, lastUsed: [] };
  setUpModules();
  watchOwnCode();
  runEntry = await prepareEntry(setup, { sources, loader, builtins, abort: stop });
  return json;
}

async function prepare(message: WorkerSetup): Promise<void> {
  // Of the run before, only the names of the built-in modules that it used may reach this one.
  const lastUsed = message.lastUsed.filter((url) => !message.blank || url.startsWith("node:"));
  setup = { ...message, lastUsed };
  installGuards();
  patchBuiltins(builtins, setup);
  watchAddOns(builtins, setup, onAddOn);
  if (setup.withoutKernel) {
    guardWithoutKernel(builtins, (specifier) => loader.import(specifier), setup.exclusions!);
  }
  // This comes after the guards, so that files are read through them.
  setUpModules();
  fileOperations.trackModules();
  if (!setup.blank) watchOwnCode();
  // An error before this point is the runner's own, and ends the process with its message.
  addEventListener("error", onUncaught);
  addEventListener("unhandledrejection", onUncaught);
  runEntry = await prepareEntry(setup, { sources, loader, builtins, abort: stop });
  // A blank worker's code is a stand-in. Loading it compiles the steps that load the real code.
  if (setup.blank) await runEntry();
  await rehearse();
  state = { kind: "idle" };
  report({ kind: "ready", payload: "" });
}

/** V8 compiles each function as it first runs, so this takes a call's steps with no tool code. */
async function rehearse(): Promise<void> {
  const call = new EntryCall();
  call.args = [parseExact('{"a":1,"b":""}'), openContext(report)];
  const namespace = { main: (args: unknown) => args };
  encode(await call.run(findEntryPoint({ namespace }, "main")), "result");
  closeContext();
  await fileOperations.settle();
}

addEventListener("message", (event) => {
  const { data } = event as MessageEvent<WorkerSetup | string>;
  if (typeof data !== "string") return prepare(data);
  const kindEnd = data.indexOf(" ");
  const idEnd = data.indexOf(" ", kindEnd + 1);
  const [kind, payload] = [data.slice(0, kindEnd), data.slice(idEnd + 1)];
  if (kind === "call") serveCall(payload);
  else deliverAnswer(data.slice(kindEnd + 1, idEnd), { kind, payload });
});
