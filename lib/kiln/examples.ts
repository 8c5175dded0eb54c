import { describeFault } from "../workers/outcome.ts";
import type { Example } from "../catalog/entry.ts";
import { clip } from "../text/clip.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import { canonicalJson } from "../json/digest.ts";
import { parseExact, stringifyExact } from "../json/exact.ts";
import type { Core } from "./core.ts";
import { invoke } from "./invoke.ts";
import type { Context, ExampleReport } from "./kiln.ts";
import type { Runnable } from "./runnables.ts";

const SHOWN_BYTES = 2_000;

/** In order, since a kept-alive tool's examples may build on each other. */
export async function runExamples(
  core: Core,
  runnable: Runnable,
  context: Context,
): Promise<ExampleReport[]> {
  const reports: ExampleReport[] = [];
  for (const example of runnable.entry.examples ?? []) {
    reports.push(await runExample(core, runnable, { ...context, example }));
  }
  // What the examples left in its memory is not for the first real call to find.
  if (runnable.keepAlive && reports.length > 0) await core.runnables.pools.end(runnable);
  return reports;
}

async function runExample(
  core: Core,
  runnable: Runnable,
  { example, signal, onProgress }: Context & { example: Example },
): Promise<ExampleReport> {
  const report = { arguments: example.arguments, expected: example.result };
  try {
    const call = { args: example.arguments, signal, onProgress };
    const outcome = await core.gate.run(() => invoke(core, runnable, call), signal);
    if ("fault" in outcome) return { ...report, passed: false, error: describeFault(outcome) };
    const result = parseExact(outcome.json);
    const passed = example.result === undefined ||
      canonicalJson(result) === canonicalJson(example.result);
    return { ...report, passed, result };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...report, passed: false, error: messageOf(error) };
  }
}

/** Refuses a change whose examples failed, with what was expected beside what happened. */
export function requirePassed(reports: ExampleReport[]): void {
  const shown = (value: unknown): string => clip(stringifyExact(value), SHOWN_BYTES);
  const failures = reports.flatMap((report, index) =>
    report.passed ? [] : [
      `Example ${index + 1} failed.`,
      `  arguments: ${shown(report.arguments)}`,
      ...(report.expected === undefined ? [] : [`  expected:  ${shown(report.expected)}`]),
      `  actual:    ${report.error ?? shown(report.result)}`,
    ]
  );
  if (failures.length === 0) return;
  throw new Failure(
    `${
      clip(failures.join("\n"), SHOWN_BYTES * 10)
    }\nFix the source, or send "examples" that fit it.`,
  );
}
