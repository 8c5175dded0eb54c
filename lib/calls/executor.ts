import type { Progress, Reply } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import type { Remedy } from "../errors/remedy.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Json } from "../json/exact.ts";
import { bindsCode } from "../permissions/claims.ts";
import type { AuditLog } from "../project/audit_log.ts";
import { splitToolName } from "../upstreams/registry/server.ts";
import type { Upstreams } from "../upstreams/upstreams.ts";
import { maskError, maskLatestOutput, maskOutcome, maskProgress } from "../workers/masking.ts";
import type { Outcome } from "../workers/outcome.ts";
import type { Pools } from "../workers/pools.ts";
import type { RunOptions } from "../workers/run.ts";
import { fillInTool, withAdvice } from "./advice.ts";
import { CallTree } from "./call_tree.ts";
import type { CallContext } from "./context.ts";
import { diagnose } from "./diagnose.ts";
import { FileTracker } from "./file_tracker.ts";
import { replyToCaller, requireApprovedCallee, requireDeclaredCallee } from "./nested.ts";
import type { PreparedTool } from "./prepared_tool.ts";
import { callServerTool } from "./server_call.ts";
import { validateArguments, validateResult } from "./validation.ts";

interface ExecutorParts {
  inventory: Inventory;
  pools: Pools;
  upstreams: Upstreams;
  log: AuditLog;
  /** The time limit of a tool that sets none. */
  timeoutMs: number;
  /** The same for a job. */
  jobTimeoutMs: number;
  /** Prepares a stored tool that a running tool asks to call. */
  prepareCallee(name: string, context: CallContext): Promise<PreparedTool>;
}

interface Call extends Omit<CallContext, "onStart">, Pick<RunOptions, "onStart"> {
  args: Json | undefined;
  tree: CallTree;
  files: FileTracker;
  /** The tools that are waiting for this call, outermost first. */
  callers: PreparedTool[];
}

/** Runs the calls of prepared tools, and the calls that those make to other tools. */
export class Executor {
  readonly #parts: ExecutorParts;

  constructor(parts: ExecutorParts) {
    this.#parts = parts;
  }

  /**
   * Runs an outermost call. All that it returns, throws and reports as progress leaves the server,
   * so this is the one place where credentials are masked. Throws if the tool could not be run.
   */
  async execute(
    tool: PreparedTool,
    args: Json | undefined,
    context: CallContext,
  ): Promise<Outcome> {
    const tree = new CallTree();
    const files = new FileTracker(tool.entry.name);
    const { project } = this.#parts.inventory.settings;
    const { signal, background } = context;
    const onProgress = (progress: Progress): void =>
      context.onProgress?.(maskProgress(progress, tree.mask));
    try {
      const outcome = await this.#validateAndRun(tool, {
        args,
        signal,
        background,
        onProgress,
        onStart: (read) => context.onStart?.(() => maskLatestOutput(read(), tree.mask)),
        tree,
        files,
        callers: [],
      });
      const { changes, notes: text } = await files.finish(project);
      return maskOutcome(
        { ...withAdvice(outcome, { text }), ...changes && { changes } },
        tree.mask,
      );
    } catch (error) {
      const { changes } = await files.finish(project);
      if (changes && error instanceof Error) error.message += `\n${JSON.stringify({ changes })}`;
      throw maskError(error, tree.mask);
    }
  }

  async #validateAndRun(tool: PreparedTool, call: Call): Promise<Outcome> {
    const { inventory, pools, log } = this.#parts;
    const { entry, config } = tool;
    const { signal, onProgress } = call;
    const usualMs = call.background ? this.#parts.jobTimeoutMs : this.#parts.timeoutMs;
    const limits = { timeoutMs: entry.timeout_ms ?? usualMs, signal };
    const logEnd = log.startCall(entry.name);
    const calleeRemedies: Remedy[] = [];
    call.tree.join(config);
    try {
      // The process starts while the schema compiles. It runs no tool code until it gets a call.
      pools.warm(config);
      const { args, spentMs } = await validateArguments(entry, call.args, limits);
      const ran = await pools.run(config, { ...args, program: tool.program }, {
        ...limits,
        spentMs,
        onProgress,
        files: call.files,
        onStart: call.callers.length === 0 ? call.onStart : undefined,
        needsNoSlot: call.background || call.callers.length > 0,
        callTool: (name, args, signal) =>
          this.#callForTool(tool, name, { ...call, args, signal }, calleeRemedies),
      });
      const outcome = await validateResult(entry, diagnose(ran, tool, inventory), limits);
      if (!("fault" in outcome)) {
        logEnd("ok");
        return outcome;
      }
      if (outcome.fault.refusal) log.call("refused", entry.name, outcome.fault.refusal.permission);
      logEnd("failed");
      return withAdvice(outcome, { remedies: calleeRemedies });
    } catch (error) {
      logEnd("not run");
      if (error instanceof Failure) {
        error.remedies.splice(0, Infinity, ...fillInTool(entry, error.remedies));
      }
      throw error;
    }
  }

  /** Answers a tool's call to another. Remedies are of no use to code, so they go to `remedies`. */
  async #callForTool(
    caller: PreparedTool,
    name: string,
    call: Call & { signal: AbortSignal },
    remedies: Remedy[],
  ): Promise<Reply> {
    const { inventory, log, prepareCallee } = this.#parts;
    const callers = [...call.callers, caller];
    try {
      requireDeclaredCallee(name, callers, { inventory, log });
      const [server, tool] = splitToolName(name) ?? [];
      if (server && tool) {
        return await callServerTool(caller, { ...call, server, tool }, this.#parts);
      }
      const callee = await prepareCallee(name, { ...call, onStart: undefined });
      requireApprovedCallee(callee, callers);
      const isBound = callers.some(({ claims }) => bindsCode(claims));
      const config = isBound ? callee.config.sealed : callee.config;
      const outcome = await this.#validateAndRun({ ...callee, config }, { ...call, callers });
      if ("fault" in outcome) remedies.splice(0, Infinity, ...outcome.fault.remedies ?? []);
      return replyToCaller(name, outcome);
    } catch (error) {
      if (error instanceof Failure) remedies.splice(0, Infinity, ...error.remedies);
      throw error;
    }
  }
}
