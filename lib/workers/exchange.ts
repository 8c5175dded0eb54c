import type { Fault, Progress, Reply, Wire } from "../../runners/wire.ts";
import { SCOPE_KINDS } from "../catalog/entry.ts";
import { clip, CUT } from "../text/clip.ts";
import { isJsonObject, type Json, parseExact, stringifyExact } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import type { Refusal } from "../sandbox/sandbox.ts";
import type { Mask } from "../secrets/mask.ts";
import type { Failed, Outcome } from "./outcome.ts";
import { Output } from "./output.ts";

/** What a running tool may ask of the server. */
export interface Hooks {
  onProgress?(progress: Progress): void;
  /** Never rejects. */
  callTool(name: string, args: Json | undefined): Promise<Reply>;
}

/** One call's traffic with its worker. All of it comes from tool code, so none is believed. */
export class Exchange {
  readonly id = crypto.randomUUID();
  readonly logs: Output;
  /** The same as `logs`, unless standard output is the result. */
  readonly stdout: Output;
  /** The last access that the sandbox itself refused. */
  refusal?: Refusal;
  readonly #wire: Wire;
  readonly #mask: Mask;
  readonly #hooks: Hooks;
  #reply?: { kind: "result" | "error"; payload: string };

  constructor(wire: Wire, mask: Mask, hooks: Hooks) {
    this.#wire = wire;
    this.#mask = mask;
    this.#hooks = hooks;
    this.logs = new Output(this.id, LIMITS.logBytes + mask.reach);
    this.stdout = wire.stdoutIsResult ? new Output(this.id, LIMITS.resultBytes) : this.logs;
  }

  get replied(): boolean {
    return this.#reply !== undefined;
  }

  get complete(): boolean {
    return this.replied && this.logs.complete && this.stdout.complete;
  }

  /** Throws if the message is malformed. */
  hear(kind: string, payload: string, send: (text: string) => void): void {
    if (kind === "result" || kind === "error") {
      this.#reply ??= { kind, payload };
      return;
    }
    if (kind !== "progress" && kind !== "call") throw new Error(`Unknown message ${kind}`);
    // From a child that has outlived the call, and is about to be ended.
    if (this.replied) return;
    const request = this.#wire.request(kind, payload);
    if (!isJsonObject(request)) throw new Error(`Malformed ${kind}`);
    if (kind === "call") {
      this.#hooks.callTool(String(request.name), request.arguments ?? undefined).then((reply) => {
        if (!this.replied) send(this.#wire.answer(String(request.ticket), reply));
      });
      return;
    }
    const { done, total, message } = request;
    if (!Number.isFinite(done)) return;
    this.#hooks.onProgress?.({
      done: done as number,
      total: Number.isFinite(total) ? total as number : undefined,
      message: typeof message === "string" ? this.#shown(message, 1_000) : undefined,
    });
  }

  /** The tool's own reply. Throws if it is malformed. */
  outcome(): Outcome {
    const { kind, payload } = this.#reply!;
    const logs = this.#maskedLogs();
    const stdout = this.stdout === this.logs ? "" : this.stdout.text();
    const reply = this.#wire.reply(kind, payload, { stdout, logs });
    if ("fault" in reply) return this.failed(reply.fault);
    let { json } = reply;
    if (this.#mask.reach > 0) json = stringifyExact(this.#mask.value(parseExact(json)));
    else JSON.parse(json);
    return { json, logs: clip(logs, LIMITS.logBytes).toWellFormed() };
  }

  failed({ type, message, traceback, refusal }: Fault): Failed {
    // The broker knows the host, where the tool may have seen only its proxy.
    const cause = refusal && refusal.permission !== "net" ? refusal : this.refusal ?? refusal;
    const fault: Fault = { type: this.#shown(type, 200), message: this.#shown(message) };
    if (traceback) fault.traceback = this.#shown(traceback);
    // The kind goes into the log, which must hold none of a tool's own words.
    if (cause && SCOPE_KINDS.includes(cause.permission)) {
      fault.refusal = { permission: cause.permission, value: this.#shown(cause.value, 1_000) };
    }
    return { fault, logs: clip(this.#maskedLogs(), LIMITS.logBytes).toWellFormed() };
  }

  #maskedLogs(): string {
    const [head, tail] = this.logs.pieces().map((piece) => this.#mask.text(piece));
    if (tail === undefined) return head;
    // Beside the cut there may be part of a secret, which no mask would know.
    const { reach } = this.#mask;
    return `${head.slice(0, Math.max(0, head.length - reach))}${CUT}${tail.slice(reach)}`;
  }

  #shown(text: string, bytes: number = LIMITS.logBytes): string {
    return clip(this.#mask.text(String(text)), bytes).toWellFormed();
  }
}
