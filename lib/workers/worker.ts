import type { Fault, Wire } from "../../runners/wire.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { LineSplitter } from "../text/line_splitter.ts";
import { emptyScratch, launch } from "../sandbox/mod.ts";
import type { Exit, Launch, ProcessTree } from "../sandbox/sandbox.ts";
import type { Arguments } from "./arguments.ts";
import { confine, type ConfinedLaunch } from "./confine.ts";
import { type CallHandlers, Exchange } from "./exchange.ts";
import { BROKEN_CHANNEL, exited, RESULT_TOO_LARGE, TOO_MUCH_OUTPUT } from "./faults.ts";
import { type CallFiles, WorkerRecorder } from "./recorder.ts";
import type { WorkerSpec } from "./spec.ts";
import { describeFault, type Outcome } from "./outcome.ts";

const MESSAGE = /^(\w+) (\S+) /;
/** This is long enough for the heaviest imports on a busy machine. */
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
  readonly #interceptor: Launch["interceptor"];
  readonly #lines = new LineSplitter(LIMITS.resultBytes + 1_000);
  readonly #recorder?: WorkerRecorder;
  #tree!: ProcessTree;
  /** Before the first call, it gathers what the interpreter says in case it cannot start. */
  #exchange: Exchange;
  #settle?: (outcome: Outcome) => void;
  /** Resolves to the ID of the process that waits for a call, or to nothing if the worker ended. */
  #ready = Promise.withResolvers<number | undefined>();
  #stoppedBy?: Fault;
  #exit?: Exit;
  ended!: Promise<void>;

  private constructor(spec: WorkerSpec, confined: ConfinedLaunch) {
    this.#spec = spec;
    this.#recorder = confined.launch.recorder = spec.journal && new WorkerRecorder(spec.journal);
    this.#wire = confined.wire;
    this.#scratch = confined.launch.scratch;
    this.#interceptor = confined.launch.interceptor;
    this.#exchange = new Exchange(this.#wire);
  }

  /** Starts the process, without waiting for it to be ready. */
  static async launch(spec: WorkerSpec): Promise<ToolWorker> {
    const confined = await confine(spec);
    const worker = new ToolWorker(spec, confined);
    worker.#tree = await launch(confined.launch, {
      channel: (chunk) => worker.#onChannelData(chunk),
      stdout: (chunk) => worker.#onOutput("stdout", chunk),
      stderr: (chunk) => worker.#onOutput("logs", chunk),
      refused: (refusal) => worker.#exchange.noteRefusal(refusal),
    });
    worker.ended = worker.#tree.ended.then((exit) => worker.#onExit(exit))
      .then(() => worker.#recorder?.flush());
    worker.#tree.setBusy(true);
    worker.#send(confined.setupMessage);
    return worker;
  }

  /** Waits until the worker can take its first call, and throws if it ended before that. */
  async started(): Promise<void> {
    if (await this.#whenReady() === undefined) {
      const outcome = this.#exchange.fail(this.#stoppedBy!);
      throw new Failure(`The tool could not be started. ${describeFault(outcome)}`, {
        code: "unavailable",
        remedies: outcome.fault.remedies,
      });
    }
    this.#tree.setBusy(false);
  }

  get alive(): boolean {
    return this.#stoppedBy === undefined && this.#exit === undefined;
  }

  async call(args: Arguments, handlers: CallHandlers, files?: CallFiles): Promise<Outcome> {
    const { access: { read, write, run }, runner, program } = this.#spec;
    if (read.length + write.length === 0) return await this.#exchangeCall(args, handlers);
    await this.#recorder?.beginCall(files);
    try {
      await this.#tree.beginCall().catch((error) => {
        const text = `The tool's write scopes could not be prepared: ${messageOf(error)}.`;
        throw new Failure(text, { code: "unavailable" });
      });
      const outcome = await this.#exchangeCall(args, handlers);
      // A process that the call left running could go on writing, so it is ended first.
      const startsProcesses = runner.standardPrograms || run.length > 0;
      if (write.length > 0 && startsProcesses && !program.keepAlive) await this.reset();
      return outcome;
    } finally {
      const report = await this.#tree.endCall();
      files?.addReport(report, { writes: write.length > 0 });
      this.#recorder?.endCall(report);
    }
  }

  #exchangeCall(args: Arguments, handlers: CallHandlers): Promise<Outcome> {
    const exchange = this.#exchange = new Exchange(this.#wire, handlers);
    if (!this.alive) return this.ended.then(() => exchange.fail(this.#stoppedBy!));
    this.#ready = Promise.withResolvers();
    this.#send(this.#wire.call(exchange.id, args));
    this.#tree.setBusy(true);
    const outcome = new Promise<Outcome>((resolve) => this.#settle = resolve);
    return this.#interceptor?.notices.appendTo(outcome) ?? outcome;
  }

  /** Removes the processes and files that the last call left, and tells whether that worked. */
  async reset(): Promise<boolean> {
    const pid = await this.#whenReady();
    if (pid === undefined) return false;
    if (!this.#spec.program.keepAlive) {
      try {
        await this.#tree.sweep(pid);
        await emptyScratch(this.#scratch);
      } catch {
        // A worker that may not be clean must never take another call.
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

  #onChannelData(chunk: Uint8Array): void {
    if (this.#stoppedBy) return;
    const lines = this.#lines.push(chunk);
    if (!lines) return this.stop(RESULT_TOO_LARGE);
    try {
      for (const line of lines) if (line) this.#onLine(line);
    } catch {
      this.stop(BROKEN_CHANNEL);
    }
    this.#settleIfComplete();
  }

  #onLine(line: string): void {
    const [head, kind, id] = MESSAGE.exec(line)!;
    const payload = line.slice(head.length);
    if (kind === "ready") this.#ready.resolve(Number(payload));
    else if (kind === "exit") this.stop(exited(JSON.parse(payload), this.#spec.memoryMb));
    else if (id === this.#exchange.id) {
      this.#exchange.onMessage(kind, payload, (text) => this.#send(text));
    }
  }

  #onOutput(stream: "stdout" | "logs", chunk: Uint8Array): void {
    const output = this.#exchange[stream];
    output.push(chunk);
    const isResult = output !== this.#exchange.logs;
    if (isResult && output.bytes > LIMITS.resultBytes + 1_000) this.stop(RESULT_TOO_LARGE);
    else if (output.bytes > LIMITS.outputBytes) this.stop(TOO_MUCH_OUTPUT);
    this.#settleIfComplete();
  }

  #settleIfComplete(): void {
    const tooLarge = this.#stoppedBy === RESULT_TOO_LARGE;
    if (!this.#settle || !this.#exchange.complete || tooLarge) return;
    try {
      this.#settle(this.#exchange.outcome());
      this.#settle = undefined;
    } catch {
      this.stop(BROKEN_CHANNEL);
    }
  }

  #onExit(exit: Exit): void {
    this.#exit = exit;
    if (exit.limit || !this.#stoppedBy) this.#stoppedBy = exited(exit, this.#spec.memoryMb);
    this.#ready.resolve(undefined);
    this.#settle?.(this.#exchange.fail(this.#stoppedBy));
    this.#settle = undefined;
  }
}
