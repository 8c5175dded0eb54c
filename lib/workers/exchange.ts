import type { Fault, Progress, Reply, Wire } from "../../runners/wire.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import type { Refusal } from "../sandbox/sandbox.ts";
import type { Failed, Outcome } from "./outcome.ts";
import { Output } from "./output.ts";
import { boundedText, sanitizeFault } from "./reported_fault.ts";

const MAX_REFUSALS = 200;

/** What a running tool may ask of the server. */
export interface CallHandlers {
  onProgress?(progress: Progress): void;
  /** This is given a function that reads the end of what the tool has written to each stream. */
  onStart?(readOutput: () => string[]): void;
  /** The promise never rejects: a failure is a reply too. */
  callTool(name: string, args: Json | undefined): Promise<Reply>;
}

/** The messages and output of one call. Tool code can forge any of them, so all are checked. */
export class Exchange {
  readonly id = crypto.randomUUID();
  readonly logs = new Output(this.id);
  /** This is the same object as `logs`, unless standard output is the result. */
  readonly stdout: Output;
  /** The latest accesses that the sandbox itself refused, each once. */
  readonly #refused = new Map<string, Refusal>();
  readonly #wire: Wire;
  readonly #handlers?: CallHandlers;
  #reply?: { kind: "result" | "error"; payload: string };

  constructor(wire: Wire, handlers?: CallHandlers) {
    this.#wire = wire;
    this.#handlers = handlers;
    this.stdout = wire.stdoutIsResult ? new Output(this.id, LIMITS.resultBytes) : this.logs;
    handlers?.onStart?.(() =>
      [...new Set([this.stdout, this.logs])].map((output) => output.latest())
    );
  }

  /** The tool has replied, and all that it printed has arrived. */
  get complete(): boolean {
    return this.#reply !== undefined && this.logs.complete && this.stdout.complete;
  }

  noteRefusal(refusal: Refusal): void {
    const key = `${refusal.permission} ${refusal.value}`;
    this.#refused.delete(key);
    this.#refused.set(key, refusal);
    const [oldest] = this.#refused.keys();
    if (this.#refused.size > MAX_REFUSALS) this.#refused.delete(oldest);
  }

  /** Handles one message of the tool, and throws if it is malformed. */
  onMessage(kind: string, payload: string, send: (text: string) => void): void {
    if (kind === "result" || kind === "error") {
      this.#reply ??= { kind, payload };
      return;
    }
    if (kind !== "progress" && kind !== "call") throw new Error(`Unknown message ${kind}`);
    // A message after the reply comes from a child process that is about to be ended.
    if (this.#reply) return;
    const request = this.#wire.request(kind, payload);
    if (!isJsonObject(request)) throw new Error(`Malformed ${kind}`);
    if (kind === "call") this.#callTool(request, send);
    else this.#reportProgress(request);
  }

  /** Reads the tool's own reply, and throws if it is malformed. */
  outcome(): Outcome {
    const { kind, payload } = this.#reply!;
    const logs = this.logs.text();
    const stdout = this.stdout === this.logs ? "" : this.stdout.text();
    const reply = this.#wire.reply(kind, payload, { stdout, logs });
    if ("fault" in reply) return this.fail(reply.fault);
    JSON.parse(reply.json);
    return { json: reply.json, logs, ...this.#facts() };
  }

  fail(fault: Fault): Failed {
    return { fault: sanitizeFault(fault), logs: this.logs.text(), ...this.#facts() };
  }

  #facts(): { refused?: Refusal[] } {
    return this.#refused.size > 0 ? { refused: [...this.#refused.values()] } : {};
  }

  #callTool({ name, arguments: args, ticket }: JsonObject, send: (text: string) => void): void {
    const ticketText = String(ticket);
    this.#handlers?.callTool(String(name), args ?? undefined).then((reply) => {
      if (!this.#reply) send(this.#wire.answer(ticketText, reply));
    });
  }

  #reportProgress({ done, total, message }: JsonObject): void {
    if (!Number.isFinite(done)) return;
    this.#handlers?.onProgress?.({
      done: done as number,
      total: Number.isFinite(total) ? total as number : undefined,
      message: typeof message === "string" ? boundedText(message) : undefined,
    });
  }
}
