import { builtinModules } from "node:module";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { SUBPROGRAMS } from "../lib/product/installation.ts";
import { inCheckout, step } from "./checkout.ts";
import { noticesFor } from "./notices.ts";

/** CommonJS packages ask for built-ins through `require`, which an ES module lacks. */
const REQUIRE = `var require = Object.assign((id) => {
  const found = globalThis.process.getBuiltinModule(id);
  if (found) return found;
  throw Object.assign(new Error("Cannot find module " + id), { code: "MODULE_NOT_FOUND" });
}, { resolve: (id) => id });`.replace(/\s+/g, " ");

/** Outside an npm package, Deno knows a built-in only by its prefix. */
const PREFIXED = Object.fromEntries(
  builtinModules.filter((name) => !name.includes(":")).map((name) => [name, `node:${name}`]),
);

/**
 * Bundles each program into its own folder under `output`. The default programs are the server and
 * its subprograms. Each lazy import becomes a separate file, so it stays lazy.
 */
export async function bundle(
  output: string,
  programs: Record<string, string> = { main: "main.ts", ...SUBPROGRAMS },
): Promise<void> {
  const packages = await Deno.makeTempDir({ prefix: "toolkiln-packages-" });
  try {
    await installPackages(packages);
    const inputs: string[] = [];
    for (const [folder, source] of Object.entries(programs)) {
      inputs.push(...await bundleProgram(source, join(output, folder), packages));
    }
    await Deno.writeTextFile(join(output, "NOTICES.txt"), noticesFor(inputs));
    // Deno would otherwise take the module type from a package.json in any folder above.
    await Deno.writeTextFile(join(output, "package.json"), '{"type": "module"}\n');
  } finally {
    await esbuild.stop();
    await Deno.remove(packages, { recursive: true });
  }
}

/** esbuild needs a node_modules folder. Deno lays out the locked versions from its cache. */
async function installPackages(folder: string): Promise<void> {
  for (const file of ["deno.json", "deno.lock"]) {
    await Deno.copyFile(inCheckout(file), join(folder, file));
  }
  await step(Deno.execPath(), ["install", "--node-modules-dir=auto"], folder);
}

/** Bundles one program, and returns the paths of its input files. */
async function bundleProgram(source: string, outdir: string, packages: string): Promise<string[]> {
  const { metafile, outputFiles } = await esbuild.build({
    entryPoints: [inCheckout(source)],
    outdir,
    absWorkingDir: packages,
    nodePaths: [join(packages, "node_modules")],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    alias: PREFIXED,
    conditions: ["deno"],
    // A package's UMD build can hide its `require` calls from the bundler.
    mainFields: ["module", "main"],
    target: "esnext",
    // Identifiers are not minified, so that stack traces in bug reports are readable.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "none",
    banner: { js: REQUIRE },
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    metafile: true,
    write: false,
    logLevel: "error",
  });
  await Deno.mkdir(outdir, { recursive: true });
  const hide = source === SUBPROGRAMS["javascript-worker"] ? hideCode : hideLazyImports;
  for (const { path, text } of outputFiles) await Deno.writeTextFile(path, hide(text));
  return Object.keys(metafile.inputs).map((input) => join(packages, input));
}

/**
 * Wraps the paths of lazy imports, as Deno would read at start-up every file named in a literal.
 */
function hideLazyImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[\w.-]+-[A-Z\d]{8}\.js")\)/g, "import(String($1))");
}

/**
 * Turns a script into a string that V8 alone parses. Deno parses a module once more before V8 does,
 * and a tool's process has no cache that would save that time.
 */
function hideCode(script: string): string {
  return `new Function(${JSON.stringify(`"use strict";${script}\n//# sourceURL=toolkiln`)})();\n`;
}
