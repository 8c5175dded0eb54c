import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { inCheckout } from "../../scripts/checkout.ts";
import { lacksLanguage } from "../support/runtimes.ts";

/** Prints what each Python file imports, with imports in functions and for type checkers. */
const LIST_IMPORTS = `
import ast, graphlib, importlib.util, json, pathlib
files = [*pathlib.Path("runners").rglob("*.py"), *pathlib.Path("lib").rglob("*.py")]
modules = {".".join(file.with_suffix("").parts): file for file in files}
graph = {}
for module, file in modules.items():
    names = graph[module] = []
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            base = importlib.util.resolve_name(relative, module.rpartition(".")[0])
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
try:
    circle = graphlib.TopologicalSorter(graph).prepare()
except graphlib.CycleError as error:
    circle = error.args[1]
print(json.dumps({"graph": graph, "circle": circle}))`;

const ignore = lacksLanguage("python");
const { graph, circle } = ignore
  ? {}
  : JSON.parse(execFileSync("python3", ["-I", "-c", LIST_IMPORTS], { cwd: inCheckout() }));

const importsWhere = (test) =>
  Object.entries(graph).flatMap(([from, names]) =>
    names.filter((to) => test(from, to)).map((to) => `${from} > ${to}`)
  );

Deno.test("Python files import each other in no circle", { ignore }, () => {
  assert.ok(graph["runners.python.shim.main"].includes("runners.python.shim.calls"));
  assert.equal(circle, null);
});

Deno.test("Python files import no private module or name", { ignore }, () => {
  assert.deepEqual(importsWhere((_, to) => /(^|\.)_[^_]/.test(to)), []);
});

Deno.test("only the shim imports the shim, so inspection cannot run a tool", { ignore }, () => {
  const inShim = (name) => name.startsWith("runners.python.shim");
  assert.deepEqual(importsWhere((from, to) => inShim(to) && !inShim(from)), []);
});
