import { Script } from "node:vm";

/** A script sees only global variables, so the task is handed to it through one. */
const scope = globalThis as { toolkilnTask?(): unknown };
const script = new Script("toolkilnTask()");

/**
 * Runs a synchronous task, and has V8 interrupt it after `ms`, even within a regular expression.
 * An interrupted task runs none of its `finally` blocks, and the result is then undefined.
 */
export function runWithTimeLimit<T>(task: () => T, ms: number): T | undefined {
  scope.toolkilnTask = task;
  try {
    return script.runInThisContext({ timeout: ms });
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    scope.toolkilnTask = undefined;
  }
}
