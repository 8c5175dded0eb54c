import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { delimiter } from "node:path";
import { atMost } from "../../concurrency/at_most.ts";
import { isJsonObject, parseExact, stringifyExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { guardTree } from "../../sandbox/lifetime/reaper.ts";
import { makeScratch, removeScratch } from "../../sandbox/scratch.ts";
import { CUT } from "../../text/clip.ts";
import { LineSplitter } from "../../text/line_splitter.ts";
import type { Program } from "../registry/server.ts";

const WINDOWS = Deno.build.os === "windows";
/** A program has this long to end after its input closes, and as long again after SIGTERM. */
const GRACE_MS = 500;
const KEPT_ERROR_LENGTH = 2_000;
const encoder = new TextEncoder();

/**
 * Runs a server's program, with a message on each line. The SDK's own transport would round large
 * integers, and would leave behind what a launcher such as npx starts.
 */
export class ProcessTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why the program is gone, once it is. */
  ending?: string;
  /** The end of what it wrote to standard error, unmasked. */
  errors = "";
  readonly #program: Required<Program>;
  readonly #env: Record<string, string>;
  #running?: Promise<{ child: Deno.ChildProcess; ended: Promise<void> }>;
  #input?: WritableStreamDefaultWriter<Uint8Array>;

  constructor(program: Required<Program>, env: Record<string, string>) {
    this.#program = program;
    this.#env = env;
  }

  async start(): Promise<void> {
    await (this.#running ??= this.#spawn());
  }

  /** A write fails only if the program is ending, and `onclose` then fails every request. */
  send(message: JSONRPCMessage): Promise<void> {
    this.#input?.write(encoder.encode(`${stringifyExact(message)}\n`)).catch(() => {});
    return Promise.resolve();
  }

  async close(): Promise<void> {
    const { child, ended } = await this.#running?.catch(() => undefined) ?? {};
    if (!child) return;
    this.#input!.close().catch(() => {});
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (!await atMost(GRACE_MS, child.status)) signalGroup(child, signal);
    }
    await ended;
  }

  async #spawn(): Promise<{ child: Deno.ChildProcess; ended: Promise<void> }> {
    const { command: [program, ...args], path, cwd } = this.#program;
    // The reaper runs for as long as toolkiln has a scratch folder.
    const scratch = await makeScratch();
    let child: Deno.ChildProcess;
    try {
      const PATH = [...new Set(path.split(delimiter))].filter(Boolean).join(delimiter);
      child = new Deno.Command(program, {
        args,
        cwd,
        clearEnv: true,
        env: { ...getDefaultEnvironment(), PATH, ...this.#env },
        stdin: "piped",
        stdout: "piped",
        stderr: "piped",
        detached: !WINDOWS,
      }).spawn();
    } catch (error) {
      await removeScratch(scratch);
      throw error;
    }
    const release = guardTree(`-${child.pid}`);
    this.#input = child.stdin.getWriter();
    const ended = this.#follow(child).then(() => {
      release();
      return removeScratch(scratch);
    });
    return { child, ended };
  }

  async #follow(child: Deno.ChildProcess): Promise<void> {
    const [output, errors] = [child.stdout.getReader(), child.stderr.getReader()];
    const decoder = new TextDecoder();
    const lines = new LineSplitter(LIMITS.messageBytes);
    const drained = Promise.all([
      readEach(output, (chunk) => {
        const complete = lines.push(chunk);
        if (complete) return complete.forEach((line) => this.#deliver(line));
        this.ending ??= `It sent a message of over ${LIMITS.messageBytes / 2 ** 20} MiB.`;
        signalGroup(child, "SIGKILL");
      }),
      readEach(errors, (chunk) => {
        const all = this.errors + decoder.decode(chunk, { stream: true });
        this.errors = all.length > KEPT_ERROR_LENGTH ? CUT + all.slice(-KEPT_ERROR_LENGTH) : all;
      }),
    ]);
    const { code, signal } = await child.status;
    signalGroup(child, "SIGKILL");
    // A daemon that left the group may hold the streams open for ever.
    await atMost(GRACE_MS, drained);
    Promise.allSettled([output.cancel(), errors.cancel(), this.#input!.abort()]);
    this.ending ??= signal ? `It was ended by ${signal}.` : `It exited with status ${code}.`;
    this.onclose?.();
  }

  /** Many servers print a banner or a log among their messages, so other lines are passed over. */
  #deliver(line: string): void {
    try {
      const message = parseExact(line);
      if (isJsonObject(message) && message.jsonrpc) this.onmessage?.(message as JSONRPCMessage);
    } catch { /* The line is no message. */ }
  }
}

async function readEach(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  take: (chunk: Uint8Array) => void,
): Promise<void> {
  for (let chunk; (chunk = (await reader.read().catch(() => undefined))?.value);) take(chunk);
}

function signalGroup(child: Deno.ChildProcess, signal: Deno.Signal): void {
  try {
    if (WINDOWS) child.kill();
    else Deno.kill(-child.pid, signal);
  } catch { /* Every process of the group has ended. */ }
}
