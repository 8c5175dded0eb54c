import type { Language } from "../../runners/mod.ts";
import type { Interpreter } from "../../runners/runner.ts";
import type { Semaphore } from "../concurrency/semaphore.ts";
import type { Outcome } from "../workers/outcome.ts";
import type { History } from "../catalog/history.ts";
import type { Project } from "../project/project.ts";
import type { AuditLog } from "../project/audit_log.ts";
import type { Secrets } from "../secrets/store.ts";
import type { Json } from "../json/exact.ts";
import type { Inventory } from "./inventory.ts";
import type { Context, KilnOptions } from "./kiln.ts";
import type { Runnables } from "./runnables.ts";

export interface CallContext extends Context {
  /** The tools that are waiting for this call, outermost first. */
  callers?: string[];
}

/** The parts that the kiln's operations share. */
export interface Core {
  project: Project;
  options: KilnOptions;
  inventory: Inventory;
  history: History;
  secrets: Secrets;
  log: AuditLog;
  gate: Semaphore;
  runnables: Runnables;
  /** Work that completes or reloads a stored entry, by tool, so that callers share it. */
  completing: Map<string, Promise<void>>;
  /** For each watched tool: its files as last read, and why they could not be taken. */
  saves: Map<string, { stamp: string; problem?: string }>;
  /** Fires when the kiln closes. */
  closing: AbortSignal;
  interpreter(language: Language): Promise<Interpreter>;
  /** Calls a stored tool. It is here because calls run examples, and examples make calls. */
  call(name: string, args: Json | undefined, context: CallContext): Promise<Outcome>;
}
