import type { Fault, Wire } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { LineSplitter } from "../text/line_splitter.ts";
import { emptyScratch, launch } from "../sandbox/mod.ts";
import type { Exit, ProcessTree } from "../sandbox/sandbox.ts";
import type { Arguments } from "./arguments.ts";
import { confine, type Confined } from "./confine.ts";
import { Exchange, type Hooks } from "./exchange.ts";
import { BROKEN_CHANNEL, exited, RESULT_TOO_LARGE, TOO_MUCH_OUTPUT } from "./faults.ts";
import type { WorkerSpec } from "./spec.ts";
import { Mask } from "../secrets/mask.ts";
import { describeFault, type Outcome } from "./outcome.ts";

const MESSAGE = /^(\w+) (\S+) /;
/** Long enough for the heaviest imports on a busy machine. */
const READY_MS = 120_000;
const NOT_READY: Fault = {
  type: "Timeout",
  message: `The tool's process was not ready after ${READY_MS / 1000} s.`,
};
const encoder = new TextEncoder();

/** A tool's confined process, which takes one call at a time. */
export class ToolWorker {
  readonly #spec: WorkerSpec;
  readonly #wire: Wire;
  readonly #scratch: string;
  readonly #mask: Mask;
  readonly #lines = new LineSplitter(LIMITS.resultBytes + 1_000);
  #tree!: ProcessTree;
  /** Before the first call, it gathers what the interpreter says in case it cannot start. */
  #exchange: Exchange;
  #settle?: (outcome: Outcome) => void;
  #ready = Promise.withResolvers<number | undefined>();
  #stoppedBy?: Fault;
  #exit?: Exit;
  ended!: Promise<void>;

  private constructor(spec: WorkerSpec, confined: Confined) {
    this.#spec = spec;
    this.#wire = confined.wire;
    this.#scratch = confined.launch.scratch;
    this.#mask = new Mask(spec.access.env);
    this.#exchange = new Exchange(this.#wire, this.#mask, {
      callTool: () => Promise.resolve({ fault: BROKEN_CHANNEL }),
    });
  }

  /** Starts the process. `started` tells when it can take a call. */
  static async launch(spec: WorkerSpec): Promise<ToolWorker> {
    const confined = await confine(spec);
    const worker = new ToolWorker(spec, confined);
    worker.#tree = await launch(confined.launch, {
      channel: (chunk) => worker.#hearChannel(chunk),
      stdout: (chunk) => worker.#hearOutput("stdout", chunk),
      stderr: (chunk) => worker.#hearOutput("logs", chunk),
      refused: (refusal) => worker.#exchange.refusal = refusal,
    });
    worker.ended = worker.#tree.ended.then((exit) => worker.#end(exit));
    worker.#tree.setBusy(true);
    worker.#send(confined.greeting);
    return worker;
  }

  async started(): Promise<void> {
    if (await this.#whenReady() === undefined) {
      const outcome = this.#exchange.failed(this.#stoppedBy!);
      throw new Failure(`The tool could not be started. ${describeFault(outcome)}`);
    }
    this.#tree.setBusy(false);
  }

  get alive(): boolean {
    return this.#stoppedBy === undefined && this.#exit === undefined;
  }

  call(args: Arguments, hooks: Hooks): Promise<Outcome> {
    const exchange = this.#exchange = new Exchange(this.#wire, this.#mask, hooks);
    if (!this.alive) return this.ended.then(() => exchange.failed(this.#stoppedBy!));
    this.#ready = Promise.withResolvers();
    this.#send(this.#wire.call(exchange.id, args));
    this.#tree.setBusy(true);
    return new Promise((resolve) => this.#settle = resolve);
  }

  /** Clears away what the last call left. Tells whether the worker can take another. */
  async reset(): Promise<boolean> {
    const pid = await this.#whenReady();
    if (pid === undefined) return false;
    if (!this.#spec.program.keepAlive) {
      try {
        await this.#tree.sweep(pid);
        await emptyScratch(this.#scratch);
      } catch {
        // What cannot be shown clean is thrown away.
        this.stop(NOT_READY);
      }
    }
    this.#tree.setBusy(false);
    return this.alive;
  }

  /** Ends the process tree. A call in progress fails with `fault`. */
  stop(fault: Fault): void {
    this.#stoppedBy ??= fault;
    this.#tree.kill();
  }

  async #whenReady(): Promise<number | undefined> {
    if (!this.alive) return await this.ended.then(() => undefined);
    const timer = setTimeout(() => this.stop(NOT_READY), READY_MS);
    const pid = await this.#ready.promise;
    clearTimeout(timer);
    return pid;
  }

  #send(text: string): void {
    this.#tree.send(encoder.encode(text));
  }

  #hearChannel(chunk: Uint8Array): void {
    if (this.#stoppedBy) return;
    const lines = this.#lines.push(chunk);
    if (!lines) return this.stop(RESULT_TOO_LARGE);
    try {
      for (const line of lines) if (line) this.#hearLine(line);
    } catch {
      this.stop(BROKEN_CHANNEL);
    }
    this.#finish();
  }

  #hearLine(line: string): void {
    const [head, kind, id] = MESSAGE.exec(line)!;
    const payload = line.slice(head.length);
    if (kind === "ready") this.#ready.resolve(Number(payload));
    else if (kind === "exit") this.stop(exited(JSON.parse(payload), this.#spec.memoryMb));
    else if (id === this.#exchange.id) {
      this.#exchange.hear(kind, payload, (text) => this.#send(text));
    }
  }

  #hearOutput(stream: "stdout" | "logs", chunk: Uint8Array): void {
    const output = this.#exchange[stream];
    output.push(chunk);
    const isResult = output !== this.#exchange.logs;
    if (isResult && output.bytes > LIMITS.resultBytes + 1_000) this.stop(RESULT_TOO_LARGE);
    else if (output.bytes > LIMITS.outputBytes) this.stop(TOO_MUCH_OUTPUT);
    this.#finish();
  }

  #finish(): void {
    const tooLarge = this.#stoppedBy === RESULT_TOO_LARGE;
    if (!this.#settle || !this.#exchange.complete || tooLarge) return;
    try {
      this.#settle(this.#exchange.outcome());
      this.#settle = undefined;
    } catch {
      this.stop(BROKEN_CHANNEL);
    }
  }

  #end(exit: Exit): void {
    this.#exit = exit;
    if (exit.limit || !this.#stoppedBy) this.#stoppedBy = exited(exit, this.#spec.memoryMb);
    this.#ready.resolve(undefined);
    this.#settle?.(this.#exchange.failed(this.#stoppedBy));
    this.#settle = undefined;
  }
}
