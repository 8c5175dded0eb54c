import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { load } from "../../support/runner.ts";

Deno.test("a traceback has the lines of the TypeScript, in every file", async () => {
  using space = scratch({ "é 1%/x": "" });
  const source = `import { check } from "./check.ts";
interface Args {
  n: number;
}

export async function main(args: Args) {
  await null;
  return check(args);
}`;
  const check = `enum Kind { A }
class Odd extends Error {}

export function check(_: unknown): never { throw new Odd("odd", { cause: new RangeError("why") }); }`;
  const options = { path: "tool.ts", files: { "check.ts": check }, cwd: `${space.project}/é 1%` };
  await using tool = await load("typescript", source, options);
  const { fault } = await tool.call();
  assert.deepEqual([fault.type, fault.message], ["Odd", "odd"]);
  assert.match(fault.traceback, /^ {4}at check \(check.ts:4\)\n {4}at .*main \(tool.ts:8\)\n/);
  assert.match(fault.traceback, /Caused by RangeError: why/);
});

const FAULTS = [
  [`return { a: [new Map()] }`, /result\.a\[0\] is of type Map.*Object\.fromEntries/],
  [`return { "a b": new Set([1]) }`, /result\["a b"\] is of type Set/],
  [`return [Promise.resolve(1)]`, /result\[0\].*Await/],
  [`return { f() {} }`, /result\.f is a function/],
  [`return { when: new Date(NaN) }`, /result\.when is an invalid Date/],
  [`return new Float32Array(2)`, /Float32Array/],
  [`throw "text"`, /^text$/],
  [`throw { code: 5 }`, /code: 5/],
  [`try { process.exit(3); } catch {} return 1`, /exited with status 3/],
  [`close(); return 1`, /exited/],
  [`setTimeout(() => { throw new Error("late"); }); await new Promise(() => {})`, /late/],
  [`Promise.reject(new Error("dropped")); await new Promise(() => {})`, /dropped/],
  [`await import("left-pad")`, /Add "left-pad"/],
  [`return context.image(new Uint8Array(4))`, /MIME type/],
  [`(await import("node:os")).userInfo()`, /"userInfo"\. Only an "unsandboxed" tool/],
];

Deno.test("each way of failing says what happened, and the next call works", async () => {
  const cases = FAULTS.map(([body]) => `async () => { ${body} }`).join(",\n");
  const source = `export const main = ({ n }, context) => n < 0 ? 1 : [${cases}][n]();`;
  await using tool = await load("javascript", source);
  for (const [n, [body, message]] of FAULTS.entries()) {
    assert.match((await tool.call({ n })).fault?.message ?? `${body} succeeded`, message);
    assert.equal(await tool.result({ n: -1 }), 1);
  }
});

Deno.test("ordinary values are returned as JSON has them", async () => {
  const source = `export function main(_, { image }) {
    const shared = [undefined];
    const png = image(Uint8Array.of(0x89, 0x50, 0x4e, 0x47));
    return { when: new Date(0), twice: [shared, shared], absent: undefined, png };
  }`;
  await using tool = await load("javascript", source);
  assert.deepEqual(await tool.result(), {
    when: "1970-01-01T00:00:00.000Z",
    twice: [[null], [null]],
    png: { $content: [{ type: "image", data: "iVBORw==", mimeType: "image/png" }] },
  });
});

Deno.test("calls to other tools overlap, and one may be left unawaited", async () => {
  const source = `export async function main(_, { call }) {
    const both = await Promise.all([call("first"), call("second")]);
    call("forgotten");
    return both;
  }`;
  await using tool = await load("javascript", source);
  for (let i = 0; i < 3; i++) {
    const second = Promise.withResolvers();
    const callTool = async (name) => {
      if (name === "second") second.resolve();
      await second.promise;
      return { json: JSON.stringify(name) };
    };
    assert.deepEqual(await tool.result({}, { callTool }), ["first", "second"]);
  }
});

Deno.test("a refusal names the permission, whichever API met it", async () => {
  using space = scratch({ "in/a.txt": "a" });
  const source = `import fs from "node:fs";
  import { execFileSync } from "node:child_process";
  export const main = ({ n, host }) => [
    () => Deno.readTextFile("b.txt"),
    () => fs.promises.writeFile("in/a.txt", "x"),
    () => fetch("http://" + host),
    () => execFileSync("ls"),
  ][n]();`;
  const access = { read: [`${space.project}/in`] };
  await using tool = await load("javascript", source, { cwd: space.project, access });
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const host = `127.0.0.1:${listener.addr.port}`;
  const expected = [
    { permission: "read", value: `${space.project}/b.txt` },
    { permission: "write", value: `${space.project}/in/a.txt` },
    { permission: "net", value: host },
    { permission: "run", value: "ls" },
  ];
  for (const [n, refusal] of expected.entries()) {
    const { fault } = await tool.call({ n, host });
    assert.deepEqual(fault.refusal, refusal, fault.message);
    assert.doesNotMatch(fault.message, /--allow/);
  }
});

Deno.test("a traceback has the right line however the file was compiled", async () => {
  const throws = `\n\n  throw new Error("here");\n`;
  for (
    const source of [
      `function main(_: object) {${throws}}`,
      `export function main(_: object) {${throws}}`,
      `import "node:path"; enum E { A, B } export function main() {${throws}}`,
      `const keep = () => {}; @keep class A { @keep accessor n = 1; @keep run() {${throws}}\n@keep x = 1 }
       export const main = () => new A().run();`,
      `const note = () => {}; class A { n = 1; run(@note _a?: number) {${throws}} }
       export const main = () => new A().run();`,
    ]
  ) {
    await using tool = await load("typescript", source);
    assert.match((await tool.call()).fault.traceback, /^ {4}at .*\(tool.ts:3\)/, source);
  }
});
