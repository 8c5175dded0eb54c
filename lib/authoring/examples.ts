import type { CallContext } from "../calls/context.ts";
import type { Executor } from "../calls/executor.ts";
import type { PreparedTool } from "../calls/prepared_tool.ts";
import type { ToolWorkers } from "../calls/tool_workers.ts";
import type { Example } from "../catalog/entry.ts";
import type { JournalStore } from "../changes/store.ts";
import { Failure } from "../errors/failure.ts";
import type { Remedy } from "../errors/remedy.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { canonicalJson } from "../json/digest.ts";
import { type Json, type JsonObject, parseExact, stringifyExact } from "../json/exact.ts";
import { clip } from "../text/clip.ts";
import { describeFault, type Outcome } from "../workers/outcome.ts";

export interface ExampleReport {
  arguments: JsonObject;
  passed: boolean;
  expected?: Json;
  result?: Json;
  error?: string;
  remedies?: Remedy[];
  /** The ID of what it wrote, if some of that could not be rolled back. */
  changes_left?: string;
}

interface ExampleServices {
  executor: Executor;
  workers: ToolWorkers;
  journals: JournalStore;
  inventory: Inventory;
}

const SHOWN_BYTES = 2_000;

/** Runs a tool's examples in order, since they may build on each other, and then undoes their writes. */
export async function runExamples(
  tool: PreparedTool,
  context: CallContext,
  { executor, workers, journals, inventory }: ExampleServices,
): Promise<ExampleReport[]> {
  const reports: ExampleReport[] = [];
  const changed: [id: string, index: number][] = [];
  try {
    for (const [index, example] of (tool.entry.examples ?? []).entries()) {
      const call = executor.execute(tool, example.arguments, context).then((outcome) => {
        if (outcome.changes && "id" in outcome.changes) {
          changed.unshift([outcome.changes.id, index]);
        }
        return outcome;
      });
      reports.push(await report(example, call));
    }
  } finally {
    // The first real call must not find what the examples left, in a worker's memory or on disk.
    if (tool.config.keepAlive && reports.length > 0) await workers.pools.end(tool.config);
    for (const [id, index] of changed) {
      const protection = () => inventory.snapshot().protectedPaths.protection;
      if (!await journals.rollBack(id, protection)) reports[index].changes_left = id;
    }
  }
  return reports;
}

/** Refuses a change whose examples failed, and shows what was expected beside what happened. */
export function requirePassed(reports: ExampleReport[]): void {
  const show = (value: unknown): string => clip(stringifyExact(value), SHOWN_BYTES);
  const lines = reports.flatMap((report, index) =>
    report.passed ? [] : [
      `Example ${index + 1} failed.`,
      `  arguments: ${show(report.arguments)}`,
      ...(report.expected === undefined ? [] : [`  expected:  ${show(report.expected)}`]),
      `  actual:    ${report.error ?? show(report.result)}`,
    ]
  );
  if (lines.length === 0) return;
  const failures = clip(lines.join("\n"), SHOWN_BYTES * 10);
  throw new Failure(`${failures}\nFix the source, or send "examples" that fit it.`, {
    remedies: reports.find(({ remedies }) => remedies?.length)?.remedies,
  });
}

async function report(example: Example, call: Promise<Outcome>): Promise<ExampleReport> {
  const stated = { arguments: example.arguments, expected: example.result };
  try {
    const outcome = await call;
    if ("fault" in outcome) {
      const { remedies } = outcome.fault;
      return { ...stated, passed: false, error: describeFault(outcome), remedies };
    }
    const result = parseExact(outcome.json);
    const passed = example.result === undefined ||
      canonicalJson(result) === canonicalJson(example.result);
    return { ...stated, passed, result };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...stated, passed: false, error: error.message, remedies: error.remedies };
  }
}
