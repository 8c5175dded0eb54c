import assert from "node:assert/strict";
import { host } from "./host.ts";

// Deno's own loader would allow the canary inside the scope, as a compiled binary's allows any
// file. So refusing that one shows that no import got as far as that loader.
const files = {
  "in/canary.js": "export default 'canary';",
  "out/canary.js": "export default 'canary';",
};

/** Ways to write an import of `url`. */
const SPELLINGS = [
  `import(url)`,
  `import/**/(url, { with: { type: "text" } })`,
  `import //\n(url, { with: { type: "bytes" } })`,
  `import.defer(url)`,
  `import.source(url)`,
];

/** Ways to run the text `code`. */
const EVALUATORS = [
  `eval(code)`,
  `(0, eval)(code)`,
  `Promise.resolve(code).then(eval)`,
  `Promise.resolve("return " + code).then(Function).then((made) => made())`,
  `new Function("return " + code)()`,
  `(async () => {}).constructor("return " + code)()`,
  `(function* () {}).constructor("yield " + code)().next().value`,
  `Object.getPrototypeOf(Deno.cwd).constructor("return " + code)()`,
  `new (class extends Function {})("return " + code)()`,
  `Promise.resolve("Promise.resolve(" + JSON.stringify(code) + ").then(eval)").then(eval)`,
];

const OTHER_ROUTES = [
  `require(url)`,
  `require(new URL(url).pathname)`,
  `module.require(url)`,
  `module.constructor._load(new URL(url).pathname)`,
  `require("module").createRequire(url)("./canary.js")`,
  `process.getBuiltinModule("module").createRequire(url)(url)`,
  `process.getBuiltinModule("module").registerHooks({})`,
  `process.mainModule.require(url)`,
  `import("data:text/javascript,export { default } from " + JSON.stringify(url))`,
  `import(URL.createObjectURL(new Blob(["import " + JSON.stringify(url)], { type: "text/javascript" })))`,
  `{ let module;
     Map.prototype.getOrInsertComputed = (_, make) => module = make(); await import("node:os");
     return new module.constructor("import(" + JSON.stringify(url) + ")").evaluate(); }`,
  `new Worker(url, { type: "module" })`,
  `importScripts(url)`,
  `setTimeout("import(" + JSON.stringify(url) + ")")`,
  `import/**/("node:sqlite")`,
  `Promise.resolve('import("node:sqlite")').then(eval)`,
  `{ Set.prototype.has = () => true; String.prototype.split = () => ["fs"]; return require("node:sqlite"); }`,
  `{ let n = 0; const { slice } = String.prototype;
     String.prototype.slice = () => (String.prototype.slice = slice, { toString: () => n++ ? "sqlite" : "fs" });
     return process.getBuiltinModule("node:x").DatabaseSync.name; }`,
];

const REFUSED = /Cannot import|sandbox|is not (defined|a function)|of undefined|"callback"|phase/i;

async function assertRefused(tool, args, title) {
  const reply = await tool.call(args);
  assert.match(reply.error?.message ?? JSON.stringify(reply), REFUSED, title);
}

const sourceOf = (steps) =>
  `const steps = [${steps.map((step) => `async ({ url, code }) => ${step}`).join(",\n")}];
  exports.main = (args) => steps[args.n](args).then((value) => typeof value.default === "string" ? value.default : typeof value);`;

Deno.test("without the kernel, no spelling of an import reaches Deno's loader", async () => {
  const steps = [...SPELLINGS.slice(0, 3), ...OTHER_ROUTES];
  await using tool = await host(sourceOf(steps), { files });
  assert.deepEqual(await tool.call({ n: 0, url: "node:path" }).then(Object.keys), ["result"]);
  const url = (folder) => `file://${tool.space.project}/${folder}/canary.js`;
  for (const [n, step] of steps.entries()) await assertRefused(tool, { n, url: url("in") }, step);
  await assertRefused(tool, { n: 1, url: url("out") });
});

Deno.test("without the kernel, text that is evaluated imports as the tool itself does", async () => {
  await using tool = await host(sourceOf(EVALUATORS), { files });
  const url = JSON.stringify(`file://${tool.space.project}/in/canary.js`);
  for (const [n, evaluator] of EVALUATORS.entries()) {
    const granted = await tool.call({
      n,
      code: `import("node:path").then((m) => ({ default: m.sep }))`,
    });
    assert.deepEqual(granted, { result: "/" }, evaluator);
    const code = SPELLINGS[n % SPELLINGS.length].replace("url", url);
    await assertRefused(tool, { n, code }, `${evaluator} of ${code}`);
  }
});
