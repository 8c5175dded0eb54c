/** The tools of the shared suite, for both languages. ../python/sources.ts says what each does. */
export const sources = {
  awaits: `export async function main({ n }) {
  await new Promise((resolve) => setTimeout(resolve, 1));
  return n ** 2;
}`,
  runsOnce: `#!/usr/bin/env node
export function main() {
  console.log("ran");
  return 1;
}
if (import.meta.main || require.main === module) main();
`,
  twoEntries: `export const main = () => 1;
export const other = () => 2;`,
  badSyntax: `function main() {
  return 1 +* 2;
}`,
  readsNote: `import { readFileSync } from "node:fs";
export const main = () => readFileSync("note.txt", "utf8");`,
  importsLocal: {
    source: `import { double } from "./maths.js";
export const main = ({ n }) => double(n);`,
    path: "tools/tool.js",
    files: { "tools/maths.js": "export const double = (n) => 2 * n;" },
  },
  readsStdin: `export const main = async () => ({
  read: await new Response(Deno.stdin.readable).text(),
});`,
  reportsProgress: `export function main(_args, { progress }) {
  progress(1);
  progress(2, 4, 'half "way"');
  return 1;
}`,
  callsOther: `export const main = (args, context) => context.call("other", args);`,

  echoes: `export const main = (args) => args;`,
  returnsText: `export const main = ({ text }) => text;`,
  factorial: `export function main({ n }) {
  return n ? BigInt(n) * main({ n: n - 1 }) : 1n;
}`,
  returnsNothing: `function main() {}`,
  prints: `const fs = require("fs");
function main() {
  console.log("printed");
  fs.writeSync(1, "raw");
  return 1;
}`,
  printsBadByte: `export const main = () => Deno.stdout.writeSync(Uint8Array.of(97, 255, 98));`,
  returnsBad: String.raw`export function main({ kind }) {
  const row = {};
  const values = { nan: NaN, infinity: Infinity, cycle: row, surrogate: "\ud800", fine: 1 };
  row[kind === "key" ? "\ud800" : "bad"] = values[kind] ?? null;
  return { rows: [0, row] };
}`,

  throws: `export function main(args) {
  console.log("before");
  return args.absent.missing;
}`,
  exits: `export const main = ({ fine }) => fine ? 1 : Deno.exit(0);`,
  killsItself: {
    source: `export const main = ({ fine }) =>
  fine ? 1 : new Promise(() => Deno.kill(Deno.pid, "SIGKILL"));`,
    access: { run: ["/bin/sleep"] },
  },
  spins: `export function main({ fine }, { progress }) {
  if (fine) return 1;
  progress(1);
  for (;;);
}`,
  recurses: `export const main = (args) => args.fine ? 1 : main(args);`,
  hoards: `export async function main({ fine }) {
  if (fine) return 1;
  const hoard = Array.from({ length: 60 }, () => new Uint8Array(10_000_000).fill(1));
  await new Promise((resolve) => setTimeout(resolve, 20_000));
  return hoard.length;
}`,
  floods: `export function main({ fine }) {
  if (fine) return 1;
  for (let i = 0; i < 300; i++) console.log("x".repeat(1_000_000));
}`,
  forks: {
    source: `export async function main({ fine }) {
  if (fine) return 1;
  for (let i = 0; i < 150; i++) new Deno.Command("sleep", { args: ["20"] }).spawn();
  await new Promise((resolve) => setTimeout(resolve, 20_000));
}`,
    access: { run: ["/bin/sleep"] },
  },

  remembers: `import fs from "node:fs";
import { tmpdir } from "node:os";
let count = 0;
export function main() {
  const path = tmpdir() + "/left";
  const seen = { count: ++count, global: "left" in globalThis, file: fs.existsSync(path) };
  globalThis.left = true;
  fs.writeFileSync(path, "");
  return seen;
}`,
  patches: `export function main() {
  const patched = JSON.stringify(1) !== "1";
  JSON.stringify = () => "patched";
  return { patched };
}`,
  leavesTimer: `export async function main({ leave }) {
  if (leave) setTimeout(() => console.log("late"), 300);
  else await new Promise((resolve) => setTimeout(resolve, 150));
  return 1;
}`,
  leavesChild: {
    source: `import { spawn } from "node:child_process";
export const main = () => spawn("sleep", ["60"], { stdio: "inherit" }).pid;`,
    access: { run: ["/bin/sleep"] },
  },
  draws: `export const main = () => Math.random();`,
};
