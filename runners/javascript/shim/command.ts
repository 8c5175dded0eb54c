/*
 * The process of a command-line program. It takes one call, and ends when the program does, as in
 * Node. A Worker will not do, because it does not end when its event loop is empty.
 */
import type { CommandInput } from "../../command/wire.ts";
import type { Fault } from "../../wire.ts";
import { describeThrown, mentionFailedScripts } from "./call/fault.ts";
import { filePath } from "./file_url.ts";
import { Channel } from "./host/channel.ts";
import { LIBC } from "./host/descriptors.ts";
import { type Greeting, parseSentCall } from "./messages.ts";
import { Builtins } from "./modules/builtins.ts";
import { Loader } from "./modules/loader.ts";
import { Sources } from "./modules/sources.ts";
import { patchBuiltins } from "./node/patches.ts";

const channel = new Channel();
const setup: Greeting = JSON.parse(await channel.waitForLine());
const builtins = new Builtins();
patchBuiltins(builtins, setup);
const process = builtins.forTool("process") as NodeJS.Process;
builtins.load("vm");

function setInput(text: string): void {
  if (Deno.build.os === "windows") throw new Error('A command takes no "stdin" on Windows.');
  const path = Deno.makeTempFileSync();
  Deno.writeTextFileSync(path, text);
  const { dup2 } =
    Deno.dlopen(LIBC, { dup2: { parameters: ["i32", "i32"], result: "i32" } }).symbols;
  dup2(builtins.load<typeof import("node:fs")>("fs").openSync(path, "r"), 0);
}

async function run({ args, stdin }: CommandInput): Promise<void> {
  if (stdin) setInput(stdin);
  Object.defineProperty(Deno, "args", { value: args });
  // `parseArgs` holds on to this array.
  process.argv.length = 0;
  for (const word of [Deno.execPath(), filePath(sources.entry), ...args]) process.argv.push(word);
  await loader.runAsMain();
}

channel.send("ready", "-", Deno.pid);
const line = await channel.waitForLine();
const [, id] = line.split(" ", 2);
const payload = line.slice(`call ${id} `.length);
const { code, json } = setup.blank ? parseSentCall(payload) : { code: {}, json: payload };
const sources = new Sources({ ...setup, ...code }, builtins);
const loader = new Loader(sources, builtins, setup.entryPoint);

let fault: Fault | undefined;
let hasReplied = false;

function reply(status: unknown): void {
  if (hasReplied) return;
  hasReplied = true;
  const code = Number(status ?? Deno.exitCode) & 255;
  channel.markEndOfOutput(id);
  Deno.stderr.writeSync(new TextEncoder().encode(id));
  channel.send(code === 0 ? "result" : "error", id, JSON.stringify({ code, fault }));
}

// The reply follows the program's own listeners, in each of the three ways in which it can end.
const { exit } = Deno;
addEventListener("unload", () => process.on("exit", () => reply(process.exitCode)));
Object.assign(process, { reallyExit: (code?: number) => (reply(code), exit(code)) });
Object.assign(Deno, {
  exit(code?: number): never {
    addEventListener("unload", () => reply(code));
    return exit(code);
  },
});

process.on("uncaughtException", (thrown) => {
  // The program's own listeners take the place of this one, as they take that of Node's default.
  if (process.listenerCount("uncaughtException") > 1) return;
  fault = describeThrown(thrown, (url, line, column) => sources.locate(url, line, column));
  mentionFailedScripts(fault, setup);
  process.exit(1);
});
run(JSON.parse(json))
  .catch((error) => process.emit("uncaughtException", error));
