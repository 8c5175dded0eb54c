/* What a Worker does before its call comes. None of it may change what the call sees. */
import type { RunEntry } from "./entry_point.ts";
import type { WorkerSetup } from "../messages.ts";
import { builtinName } from "./builtins.ts";
import { type Modules, preloadPackages } from "./preload.ts";
import { compileStandalone } from "./standalone.ts";

/** Compiles and loads what it safely can, and returns the function that runs the entry file. */
export async function prepareEntry(setup: WorkerSetup, modules: Modules): Promise<RunEntry> {
  const { sources, loader, builtins } = modules;
  const standalone = await compileStandalone(setup, sources, loader.commonJs);
  loadNamedGlobals(sources.ownCode);
  for (const url of standalone ? setup.lastUsed : [sources.entry, ...setup.lastUsed]) {
    try {
      const name = builtinName(url);
      // Importing `process` reads all its properties, and that would open standard input.
      if (name && (standalone || name === "process")) builtins.forTool(name);
      else if (name) await loader.evaluate(url);
      else if (!standalone && !url.endsWith(".json")) loader.compile(url);
    } catch {
      // If the call needs this module, it meets the same error, and has someone to tell.
    }
  }
  if (setup.preload && setup.packages) await preloadPackages(modules);
  return standalone ?? (() => loader.runEntry());
}

/** Deno loads many globals on first use, and some take longer than a call should. */
function loadNamedGlobals(code: string): void {
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (code.includes(name)) Reflect.get(globalThis, name);
  }
}
