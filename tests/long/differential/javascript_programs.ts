export const FS = `import fs from "node:fs";\n`;
const DATA = { "data/a.csv": "name,n\r\nä,1\r\nb,2\r\n", "data/sub/b.txt": "b\n" };

/** Ordinary programs, each of which is both JavaScript and TypeScript. */
export const programs = {
  "module state": `let n = 0; const seen = []; function main() { return [++n, seen.push(1)]; }`,
  "state on a hidden prototype": `function main() {
    const next = new URLSearchParams().keys().next;
    return next.n = (next.n ?? 0) + 1;
  }`,
  "a polyfill": `const had = "sum" in []; Array.prototype.sum = function () { return 1; };
    export const main = () => [had, [].sum()];`,
  "the Buffer pool": {
    source: `function main({ text, earlier }) {
      return Buffer.from(Buffer.from(text).buffer).includes(earlier.join(""));
    }`,
    calls: [{ text: "q7x-first", earlier: ["q7x", "-none"] }, {
      text: "b",
      earlier: ["q7x", "-first"],
    }],
  },
  "a variable that one call sets": {
    source:
      `function main({ url }) { if (url) process.env.API_URL = url; return process.env.API_URL ?? null; }`,
    calls: [{ url: "staging" }, {}, { url: "staging" }],
  },
  "a time zone that one call sets": {
    source:
      `function main({ zone }) { if (zone) process.env.TZ = zone; return new Date(0).getHours(); }`,
    calls: [{ zone: "Asia/Tokyo" }, {}, { zone: "America/Lima" }, {}],
    env: { TZ: "UTC" },
  },
  "a change of folder": {
    source: `${FS} function main() { process.chdir("data"); return fs.readdirSync(".").sort(); }`,
    files: DATA,
  },
  "a umask": {
    source:
      `${FS} function main({ name, mask }) { if (mask) process.umask(mask); fs.writeFileSync(name, ""); }`,
    calls: [{ name: "a", mask: 0o77 }, { name: "b" }],
  },
  "a .env file that changes": {
    source: `${FS} process.loadEnvFile();
      function main() { fs.writeFileSync(".env", "STEP=" + process.env.STEP + "+"); return process.env.STEP; }`,
    files: { ".env": "STEP=0" },
  },
  "a write stream that is not awaited":
    `${FS} function main() { fs.createWriteStream("f", { flags: "a" }).end("new"); }`,
  "many writes to a stream": `${FS} function main() {
    const out = fs.createWriteStream("f");
    for (let i = 0; i < 5000; i++) out.write(i + "\\n");
    out.end();
  }`,
  "a chain of callbacks": `const fs = require("fs");
    function main() { fs.mkdir("d", () => fs.writeFile("d/t", "x", () => fs.rename("d/t", "d/f", () => {}))); }`,
  "promises that are not awaited": `import { appendFile, open } from "node:fs/promises";
    async function save() { const file = await open("g", "a"); await file.write("y"); await file.close(); }
    export function main() { appendFile("f", "x").then(save); }`,
  "a pipeline through gzip that is not awaited": {
    source: `${FS} import zlib from "node:zlib";
      function main() {
        fs.createReadStream("big").pipe(zlib.createGzip()).pipe(zlib.createGunzip()).pipe(fs.createWriteStream("copy"));
      }`,
    files: { big: "0123456789".repeat(50_000) },
  },
  "a save at exit": `${FS} let n = 0;
    process.on("exit", () => fs.appendFileSync("log", "exit " + n));
    process.once("beforeExit", () => fs.promises.appendFile("log", "before "));
    function main() { n++; }`,
  "a counter in a file": `${FS} const n = fs.existsSync("n") ? +fs.readFileSync("n", "utf8") : 0;
    function main() { fs.writeFileSync("n", String(n + 1)); return n; }`,
  "lines of a file": {
    source: `${FS} import { createInterface } from "node:readline";
      export async function main() {
        return await Array.fromAsync(createInterface({ input: fs.createReadStream("data/a.csv") }));
      }`,
    files: DATA,
  },
  "listings and globs": {
    source: `${FS} export const main = () =>
      [fs.globSync("data/**/*.{txt,csv}").sort(), fs.readdirSync("data", { recursive: true }).sort()];`,
    files: DATA,
  },
  "copies and moves": {
    source: `${FS} function main() {
      fs.rmSync("copy", { recursive: true, force: true });
      fs.cpSync("data", "copy", { recursive: true });
      fs.renameSync("copy/sub", "copy/moved");
      fs.promises.cp("data/sub", "copy/again", { recursive: true });
      return fs.statSync("copy/a.csv").size;
    }`,
    files: DATA,
  },
  "copies with options": {
    source: `${FS} async function main() {
      await fs.promises.cp("data", "a/b", { recursive: true, filter: async (from) => !from.endsWith(".csv") });
      const codeOf = (...args) => fs.promises.cp(...args).catch((error) => error.code);
      return [
        await codeOf("data", "c"),
        await codeOf("data", "data/sub/in", { recursive: true }),
        await codeOf("data/a.csv", "data/sub/b.txt", { force: false, errorOnExist: true }),
        await codeOf("data/a.csv", "data/sub"),
        await codeOf("data/a.csv", "d/e.csv"),
      ];
    }`,
    files: DATA,
  },
  "modes of new and old files": `${FS} async function main() {
    fs.writeFileSync("private", "", { mode: 0o600 });
    fs.appendFileSync("private", "61", "hex");
    await fs.promises.appendFile("private", "b");
    await new Promise((resolve) => fs.appendFile("private", "c", resolve));
    await fs.promises.writeFile("script", "d", { mode: 0o777 });
    await new Promise((resolve) => fs.writeFile("script", "e", { mode: 0o600 }, resolve));
  }`,
  "a temporary folder": `${FS} import os from "node:os"; import path from "node:path";
    function main() {
      const folder = fs.mkdtempSync(path.join(os.tmpdir(), "t-"));
      fs.writeFileSync(path.join(folder, "a"), "a");
      return fs.readdirSync(folder);
    }`,
  "error codes": `${FS} async function main() {
    const codeOf = (step) => Promise.try(step).catch((error) => error.code);
    return Promise.all([() => fs.readFileSync("absent"), () => fs.mkdirSync("."), () => require_("absent")].map(codeOf));
  }
  import { createRequire } from "node:module"; const require_ = createRequire(import.meta.url);`,
  "promisified functions": `const { promisify } = require("util"); const fs = require("fs");
    async function main() {
      const fd = await promisify(fs.open)("f", "w+");
      const { bytesWritten } = await promisify(fs.write)(fd, "abc");
      await promisify(fs.close)(fd);
      return [bytesWritten, await promisify(fs.exists)("f"), typeof fs.realpath.native];
    }`,
  "hashes and keys":
    `import { createHash, createHmac, pbkdf2 } from "node:crypto"; import { promisify } from "node:util";
    export const main = async () => [
      createHash("sha256").update("a").digest("hex"),
      createHmac("sha1", "k").update("a").digest("base64"),
      (await promisify(pbkdf2)("p", "s", 10, 8, "sha256")).toString("hex"),
      new Uint8Array(await crypto.subtle.digest("SHA-1", new Uint8Array(1))).toHex(),
    ];`,
  "compression": `const zlib = require("node:zlib");
    const main = () => zlib.brotliDecompressSync(zlib.brotliCompressSync("ä".repeat(9))).toString();`,
  "events": `import { EventEmitter, once } from "node:events";
    export async function main() {
      const bus = new EventEmitter();
      setTimeout(() => bus.emit("done", EventEmitter.defaultMaxListeners++), 1);
      return once(bus, "done");
    }`,
  "the order of tasks": `async function main() {
    await new Promise(setImmediate);
    const order = [];
    await new Promise((resolve) => {
      setTimeout(() => resolve(order.push("timer")), 20);
      setImmediate(() => order.push("immediate"));
      queueMicrotask(() => order.push("microtask"));
    });
    return order;
  }`,
  "async context":
    `import { AsyncLocalStorage } from "node:async_hooks"; const store = new AsyncLocalStorage();
    export const main = () => store.run(7, async () => { await null; return store.getStore(); });`,
  "top-level await": `const n = await Promise.resolve(2); export const main = () => n;`,
  "sloppy mode": `function main() { total = (globalThis.total ?? 0) + 1; return total; }`,
  "evaluated text": `async function main() {
    const local = 2;
    return [eval("local + 1"), new Function("a", "return a * 2")(4), (await eval("import('node:path')")).sep];
  }`,
  "dynamic imports of built-ins": `export const main = async () =>
    (await import("node:" + "querystring")).stringify({ a: [1, 2] });`,
  "URLs": `export function main() {
    const url = new URL("../b?x=ä#h", "https://example.test/a/c/");
    url.searchParams.append("y", "1 2");
    return url;
  }`,
  "dates and locales": `export const main = () => [
    new Date(0),
    new Intl.NumberFormat("de-DE").format(1234.5),
    ["z", "ä"].sort(new Intl.Collator("de").compare),
    Temporal.PlainDate.from("2024-02-29").add({ years: 1 }).toString(),
  ];`,
  "new built-ins": `export const main = () => [
    Object.groupBy([1, 2, 3], (n) => n % 2),
    [...new Set([1, 2]).union(new Set([3]))],
    [1, 2, 3].values().drop(1).toArray(),
    RegExp.escape("a.b"),
    new Map().getOrInsert("a", 1),
  ];`,
  "using": `export function main() {
    const log = [];
    { using _ = { [Symbol.dispose]: () => log.push("closed") }; log.push("open"); }
    return log;
  }`,
  "a regular expression that keeps its place":
    `const word = /\\w+/g; const main = () => word.exec("a b c")[0];`,
  "formatted output": {
    source: `import { format, inspect } from "node:util";
      export function main() { console.count(); console.log(format("%s:%d", "a", 1), inspect({ a: [1] })); }`,
    logs: true,
  },
  "a child process": {
    source:
      `import { execFile, execFileSync } from "node:child_process"; import { promisify } from "node:util";
      export const main = async () => [
        execFileSync("sort", { input: "b\\na\\n", encoding: "utf8" }),
        (await promisify(execFile)("sort", ["data/sub/b.txt"])).stdout,
      ];`,
    files: DATA,
    run: ["sort"],
  },
  "web streams": `export const main = () =>
    new Response(new Blob(["ä"]).stream().pipeThrough(new CompressionStream("gzip"))
      .pipeThrough(new DecompressionStream("gzip"))).text();`,
  "WebAssembly": `export const main = async () =>
    Object.keys((await WebAssembly.instantiate(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))).instance.exports);`,
  "a guard for the main program": `${FS} export function main() { fs.appendFileSync("f", "x"); }
    if (process.argv[2] === "--run") main();`,
  "a failure, then a success": {
    source: `${FS} import assert from "node:assert";
      export function main({ n }) { fs.appendFileSync("f", "x"); assert.equal(n, 1); return n; }`,
    calls: [{ n: 0 }, { n: 1 }, { n: 2 }],
    fails: true,
  },
  "a setting that an earlier import makes": {
    source:
      `import "./setup.mjs"; import settings from "./settings.cjs"; export const main = () => settings;`,
    local: {
      "setup.mjs": `process.env.MODE = "set";`,
      "settings.cjs": `module.exports = process.env.MODE ?? "unset";`,
    },
  },
  "a cycle of modules": {
    source: `import { log } from "./a.mjs"; export const main = () => log;`,
    local: {
      "a.mjs": `import "./b.mjs"; import "./c.cjs"; export const log = [...globalThis.order, "a"];`,
      "b.mjs": `import "./a.mjs"; (globalThis.order ??= []).push("b");`,
      "c.cjs": `exports.c = 1;`,
    },
  },
  "require of a module, and its cache": {
    source: `function main() {
      const first = require("./n.cjs");
      delete require.cache[require.resolve("./n.cjs")];
      const { default: value, __esModule } = require("./m.mjs");
      return [first, require("./n.cjs"), value, __esModule];
    }`,
    local: {
      "n.cjs": `module.exports = module.parent ? globalThis.n = (globalThis.n ?? 0) + 1 : "main";`,
      "m.mjs": `export default 5;`,
    },
  },
};

/** Programs in the TypeScript that Node can run. */
export const typedPrograms = {
  "interfaces and generics": `interface Row { n: number }
    const sum = <T extends Row>(rows: readonly T[]): number => rows.reduce((a, { n }) => a + n, 0);
    export function main() { return sum([{ n: 1 }, { n: 2 }] satisfies Row[]); }`,
  "class members":
    `abstract class Base { abstract readonly kind: string; declare absent: number; empty?: string; }
    class Box extends Base implements Object { static #made = 0; override kind = "box"; n: number = ++Box.#made; }
    export const main = () => Object.entries(new Box());`,
  "class members beside an import": `import { type Stats, statSync } from "node:fs";
    class Box { declare absent: number; empty?: string; stats: Stats = statSync("."); }
    export const main = () => Object.keys(new Box());`,
  "overloads and assertions": `function twice(a: string): string; function twice(a: number): number;
    function twice(a: any) { return a + a; }
    export const main = () => [twice("a"), twice(2), ([1] as const)[0]!];`,
  "a typed local file": {
    source:
      `import { type Unit, scale } from "./units.ts"; export const main = () => scale("k" as Unit);`,
    local: {
      "units.ts":
        `export type Unit = "k"; let calls = 0; export const scale = (_: Unit) => 1000 * ++calls;`,
    },
  },
};
