import assert from "node:assert/strict";
import { host } from "./host.ts";

/** A way to leave something behind, and an expression that shows it. */
const LEFT = [
  [`globalThis[Symbol.for("left")] = 1`, `globalThis[Symbol.for("left")]`],
  [`undeclared = 1`, `typeof undeclared`],
  [`delete globalThis.structuredClone`, `typeof structuredClone`],
  [`fetch = 1`, `typeof fetch`],
  [`setTimeout = 1`, `typeof setTimeout`],
  [`Object.prototype.get = () => {}`, `typeof {}.get`],
  [`Array.prototype.push = Array.prototype[Symbol.iterator] = null`, `typeof [].push`],
  [`Promise.prototype.then = () => {}`, `Promise.prototype.then.name`],
  [`Reflect.ownKeys = () => []`, `Reflect.ownKeys([]).length`],
  [`[].map.left = 1`, `[].map.left`],
  [`Object.freeze(Math)`, `Object.isFrozen(Math)`],
  [`Object.setPrototypeOf(JSON, { left: 1 })`, `JSON.left`],
  [`Error.stackTraceLimit = 1`, `Error.stackTraceLimit`],
  [`Date.now = () => 0`, `Date.now() > 0`],
  [`Intl.NumberFormat.prototype.left = 1`, `new Intl.NumberFormat().left`],
  [`Response.prototype.json = 1`, `typeof new Response().json`],
  [`crypto.subtle.digest = 1`, `typeof crypto.subtle.digest`],
  [`console.log.left = 1`, `console.log.left`],
  [`Deno.Command.left = 1`, `Deno.Command.left`],
  [`Deno.args.left = 1`, `Deno.errors.left = Deno.args.left`],
  [`Deno.stdout.writable.getWriter()`, `Deno.stdout.writable.locked`],
  [`Deno.exitCode = 3`, `Deno.exitCode`],
  [`/(left)/.test("left")`, `RegExp.$1 === "left"`],
  [`performance.mark("left")`, `performance.getEntries().length`],
  [
    `addEventListener("x", (e) => e.preventDefault())`,
    `dispatchEvent(new Event("x", { cancelable: true }))`,
  ],
  [`onunhandledrejection = () => {}`, `typeof onunhandledrejection`],
  [`Deno.env.set("LEFT", "1")`, `Deno.env.get("LEFT")`],
  [`Deno.env.delete("HOME")`, `Deno.env.has("HOME")`],
  [`process.env.TZ = "Asia/Tokyo"`, `new Date(0).getHours()`],
  [`Deno.chdir("in")`, `Deno.cwd()`],
  [`Deno.umask(0o77)`, `Deno.umask()`],
  [`Deno.permissions.revokeSync({ name: "env" })`, `Deno.env.has("HOME")`],
  [
    `Deno.openSync("in/kept.txt").lockSync(true)`,
    `{ using f = Deno.openSync("in/kept.txt"); return f.tryLockSync(true); }`,
  ],
  [
    `navigator.locks.request("a", () => new Promise(() => {})); await pause()`,
    `(await navigator.locks.query()).held.length`,
  ],
  [`process.left = 1`, `process.left`],
  [`process.on("left", () => {})`, `process.listenerCount("left")`],
  [`process.argv.push("left")`, `process.argv.length`],
  [`process.stdout.write = 1`, `typeof process.stdout.write`],
  [`Buffer.poolSize = 1`, `Buffer.poolSize`],
  [`require.cache.left = module.left = 1`, `[require.cache.left, module.left]`],
  [`require("fs").promises.readFile = 1`, `typeof require("fs/promises").readFile`],
  [`process.getBuiltinModule("os").left = 1`, `require("os").left`],
  [`require("events").defaultMaxListeners = 1`, `require("events").defaultMaxListeners`],
  [
    `require("util").inspect.defaultOptions.depth = 9`,
    `require("util").inspect.defaultOptions.depth`,
  ],
  [
    `require("diagnostics_channel").subscribe("a", () => {})`,
    `require("diagnostics_channel").hasSubscribers("a")`,
  ],
  [`setInterval(mark, 1).unref()`, `await marked()`],
  [`AbortSignal.timeout(20).onabort = mark`, `await marked()`],
  [`setImmediate(function again() { mark(); setImmediate(again); })`, `await marked()`],
  [`(async () => { for (;;) await Deno.stat("in").then(mark); })()`, `await marked()`],
  [
    `Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20).value.then(mark)`,
    `await marked()`,
  ],
  [
    `const { port1, port2 } = new MessageChannel(); port1.onmessage = () => { mark(); port2.postMessage(1); }; port2.postMessage(1)`,
    `await marked()`,
  ],
];

const source = (rows) => `
  const pause = () => new Promise((resolve) => setTimeout(resolve, 40));
  const mark = () => Deno.writeTextFileSync("in/mark", "late");
  async function marked() {
    Deno.writeTextFileSync("in/mark", "");
    await pause();
    return Deno.readTextFileSync("in/mark");
  }
  const leave = [${rows.map(([leave]) => `async () => { ${leave} }`).join(",\n")}];
  const look = [${rows.map(([, look]) => `async () => ${look}`).join(",\n")}];
  const main = (args) => "leave" in args ? leave[args.leave]() : look[args.look]();`;

async function assertForgotten(rows) {
  await using tool = await host(source(rows), { confinement: "kernel" });
  for (const [n, [leave]] of rows.entries()) {
    const before = await tool.call({ look: n });
    assert.ok("result" in before, `${leave}: ${JSON.stringify(before)}`);
    assert.deepEqual(await tool.call({ leave: n }), { result: null }, leave);
    assert.deepEqual(await tool.call({ look: n }), before, leave);
  }
}

Deno.test("nothing that a call leaves behind reaches the next", () => assertForgotten(LEFT));

Deno.test("nor does a change to a prototype that no global was asked for", () =>
  assertForgotten([[
    `Object.getPrototypeOf(await fetch("data:,")).left = 1`,
    `(await fetch("data:,")).left`,
  ]]));

Deno.test("a chain of operations is noticed wherever the check falls in it", () =>
  assertForgotten(
    Array(8).fill([
      `(async () => { for (;;) await Deno.stat("in").then(mark); })()`,
      `await marked()`,
    ]),
  ));

Deno.test("console counters and groups start anew", async () => {
  const source = `function main() { console.count(); console.group(); }`;
  await using tool = await host(source, { confinement: "kernel" });
  for (let i = 0; i < 3; i++) await tool.call();
  assert.match(tool.logs(), /^default: 1\n#default: 1\n/);
});

Deno.test("a loop that a call leaves running ends the process", async () => {
  const source = `function main() { (async () => { for (;;) await 0; })(); }`;
  await using tool = await host(source, { confinement: "kernel" });
  assert.deepEqual([await tool.call(), await tool.call()], [{ result: null }, { exit: {} }]);
});

/** Ordinary work, for which a new Worker would only cost time. */
const HARMLESS = [
  `console.log({ a: 1 })`,
  `new URL("http://a/?b=1").searchParams.get("b") + new Date().toLocaleString()`,
  `await new Promise((resolve) => setTimeout(resolve, 1))`,
  `await Deno.readTextFile("in/kept.txt")`,
  `await (await fetch(url)).text()`,
  `await crypto.subtle.digest("SHA-256", new TextEncoder().encode(crypto.randomUUID()))`,
  `process.env.HOME + process.cwd() + Buffer.from("a").toString("hex")`,
  `require("fs").writeFileSync("in/a", require("fs").readFileSync("in/kept.txt"))`,
  `await (await import("node:fs/promises")).readFile("in/kept.txt", "utf8")`,
  `require("crypto").createHash("sha1").update(require("path").join("a", "b")).digest("hex")`,
];

Deno.test("ordinary work keeps its Worker", async () => {
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("a"),
  );
  const net = [`127.0.0.1:${server.addr.port}`];
  for (const work of HARMLESS) {
    const source = `async function main({ url }) { ${work}; return performance.timeOrigin; }`;
    await using tool = await host(source, { confinement: "kernel", policy: { net } });
    const first = await tool.call({ url: `http://${net[0]}` });
    assert.equal(typeof first.result, "number", JSON.stringify(first));
    for (let i = 0; i < 2; i++) {
      assert.deepEqual(await tool.call({ url: `http://${net[0]}` }), first, work);
    }
  }
});

Deno.test("module-level code waits for a call", async () => {
  const source = `import "node:path"; console.log("loaded"); export function main() {}`;
  await using tool = await host(source, { confinement: "kernel" });
  await tool.call();
  await new Promise((resolve) => setTimeout(resolve, 200));
  assert.equal(tool.logs(), "loaded\n#");
});
