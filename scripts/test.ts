// Runs test files side by side: deno task test [PATH…] [--filter TEXT] [--jobs COUNT]
//
// Each file gets a process of its own. `deno test --parallel` uses threads instead, and those would
// share the environment, the working folder, the descriptor table and the signal handlers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, globSync, openSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs, stripVTControlCharacters } from "node:util";
import { isWithin } from "../lib/files/real_path.ts";
import { isFolder } from "../lib/files/stat.ts";
import { inCheckout } from "./checkout.ts";

const LONG_TESTS = inCheckout("tests", "long");
const FILE_TIMEOUT_MS = 15 * 60_000;

interface Counts {
  passed: number;
  failed: number;
  ignored: number;
}

/** Lists the test files under a path. The long ones are left out unless the path is among them. */
function findTestFiles(path: string): string[] {
  if (!isFolder(path)) return [path];
  return globSync("**/*_test.ts", { cwd: path }).map((file) => join(path, file)).sort()
    .filter((file) => isWithin(LONG_TESTS, path) || !isWithin(LONG_TESTS, file));
}

/** The output goes to a file, because a process that a test left behind would hold a pipe open. */
async function runDenoTest(args: string[]): Promise<{ success: boolean; output: string }> {
  const log = Deno.makeTempFileSync({ prefix: "toolkiln-test-log-" });
  const descriptor = openSync(log, "a");
  try {
    const child = spawn(Deno.execPath(), ["test", "-A", "--no-check", ...args], {
      cwd: inCheckout(),
      stdio: ["ignore", descriptor, descriptor],
      timeout: FILE_TIMEOUT_MS,
      killSignal: "SIGKILL",
    });
    const [code, signal] = await once(child, "exit");
    const ending = signal ? `\nThe process was ended by ${signal}.` : "";
    return { success: code === 0, output: Deno.readTextFileSync(log) + ending };
  } finally {
    closeSync(descriptor);
    Deno.removeSync(log);
  }
}

/** Reads Deno's summary line. A run that fails without a failed test counts as one failure. */
function countTests({ success, output }: { success: boolean; output: string }): Counts {
  const summary = stripVTControlCharacters(output).match(/^(ok|FAILED) \| .*/gm)?.at(-1) ?? "";
  const count = (word: string): number => Number(summary.match(`(\\d+) ${word}`)?.[1] ?? 0);
  const failed = success && summary ? 0 : Math.max(1, count("failed"));
  return { passed: count("passed"), failed, ignored: count("ignored") };
}

function formatCounts({ passed, failed, ignored }: Counts, startedAt: number): string {
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  return `${passed} passed | ${failed} failed | ${ignored} ignored (${seconds} s)`;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    long: { type: "boolean" },
    filter: { type: "string" },
    // Tests spend some of their time waiting, so one more job than cores keeps every core busy.
    jobs: { type: "string", default: String(availableParallelism() + 1) },
  },
});
const paths = positionals.map((path) => resolve(path));
if (paths.length === 0) paths.push(values.long ? LONG_TESTS : inCheckout("tests"));
const queue = [...new Set(paths.flatMap(findTestFiles))];
const jobs = Number(values.jobs);
if (queue.length === 0 || !(jobs >= 1)) {
  console.error(jobs >= 1 ? `No test file is in ${paths.join(", ")}.` : "--jobs takes a count.");
  Deno.exit(2);
}

const total: Counts = { passed: 0, failed: 0, ignored: 0 };
const failedFiles: string[] = [];

async function runQueuedFiles(): Promise<void> {
  for (let file; (file = queue.shift());) {
    const startedAt = performance.now();
    const run = await runDenoTest(values.filter ? [`--filter=${values.filter}`, file] : [file]);
    const counts = countTests(run);
    const name = relative(inCheckout(), file);
    console.log(`${name}: ${formatCounts(counts, startedAt)}`);
    for (const key of ["passed", "failed", "ignored"] as const) total[key] += counts[key];
    if (counts.failed === 0) continue;
    failedFiles.push(name);
    // The margin keeps .ci/run from adding this file's summary line to the total below.
    console.log(run.output.replace(/^/gm, "    "));
  }
}

/**
 * Has the tests start their servers from a bundle, which takes about half the CPU time of a start
 * from source. Bundling takes a few seconds, so only a whole suite gains from it.
 */
async function useBundleIn(folder: string): Promise<void> {
  const { bundle } = await import("./bundle.ts");
  await bundle(join(folder, "bundle"));
  Deno.env.set("TOOLKILN_TEST_BUNDLE", folder);
}

const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolkiln-bundle-" }));
try {
  if (positionals.length === 0 && !Deno.env.has("TOOLKILN_BINARY")) await useBundleIn(folder);
  await Promise.all(Array.from({ length: jobs }, runQueuedFiles));
} finally {
  Deno.removeSync(folder, { recursive: true });
}
for (const name of failedFiles) console.log(`Failed: ${name}`);
console.log(`\n${total.failed > 0 ? "FAILED" : "ok"} | ${formatCounts(total, 0)}`);
Deno.exit(total.failed > 0 ? 1 : 0);
