/*
 * With no kernel sandbox, Deno's permissions alone hold a tool. This closes the ways around them.
 */
import type { Builtins } from "../modules/builtins.ts";
import type { Exclusions } from "../messages.ts";
import { ExclusionGuard } from "./exclusions.ts";
import { guardImports, type Import } from "./imports.ts";
import { guardPaths } from "./paths.ts";
import { type Holder, needsKernel, replace, withhold } from "./wrap.ts";

const { apply } = Reflect;
const { exec } = RegExp.prototype;

/** Modules that load no code and open no file by themselves. */
const OPEN_MODULES: Record<string, boolean> = Object.create(null);
for (
  const name
    of `assert async_hooks buffer child_process console constants crypto diagnostics_channel
  dns events fs http http2 https net os path perf_hooks process punycode querystring readline stream
  string_decoder timers tls tty url util zlib`.split(/\s+/)
) OPEN_MODULES[name] = true;

/** These open files, reach other threads, or start one that has none of these guards. */
const GLOBALS_WITHHELD =
  "BroadcastChannel Cache CacheStorage caches EventSource localStorage Worker";

function guardFetch(): void {
  const { fetch, Request } = globalThis;
  const url = Object.getOwnPropertyDescriptor(Request.prototype, "url")!.get!;
  replace(globalThis, "fetch", async (input: RequestInfo, init?: RequestInit) => {
    const request = new Request(input, init);
    if (apply(exec, /^file:/, [apply(url, request, [])])) throw needsKernel("A file: URL in fetch");
    return await fetch(request);
  });
}

/** `importModule` serves `import()` in code that the tool makes from text. */
export function guardWithoutKernel(
  builtins: Builtins,
  importModule: Import,
  exclusions: Exclusions,
): void {
  // Deno's Node.js layer must load before the guards that it would trip over, or be broken by.
  const fs = builtins.load<Holder>("fs");
  const process = builtins.load<Holder>("process");
  const { resolve } = builtins.load<typeof import("node:path")>("path");
  const guard = new ExclusionGuard(exclusions, resolve);
  guardPaths(fs, "callbacks", guard);
  guardPaths(fs.promises as Holder, "promises", guard);
  guardPaths(Deno as unknown as Holder, "promises", guard);
  for (const name of ["binding", "dlopen", "loadEnvFile"]) withhold(process, name);
  withhold(process.report as Holder, "writeReport");
  builtins.restrict((name) => {
    // The tool may have changed `String` or `Set`, so the check uses only syntax.
    let family = "";
    for (let i = 0; i < name.length && name[i] !== "/"; i++) family += name[i];
    if (!OPEN_MODULES[family]) throw needsKernel(`"node:${name}"`);
  });
  guardImports(builtins, importModule);
  guardFetch();
  for (const name of GLOBALS_WITHHELD.split(" ")) delete (globalThis as Holder)[name];
  // Deno keeps its internals, which check no permission, under a symbol.
  for (const key of Object.getOwnPropertySymbols(Deno)) delete (Deno as unknown as Holder)[key];
}
