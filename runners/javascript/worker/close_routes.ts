/* With no kernel sandbox, Deno's permissions alone hold a tool. This closes the ways around them. */
import { INTERNAL } from "../internals.ts";
import type { Builtins } from "./builtins.ts";
import { guardPaths } from "./guard_paths.ts";
import { guarded, type Holder, needsKernel, replace, withhold } from "./guarded.ts";

const { apply, getPrototypeOf } = Reflect;
const { exec } = RegExp.prototype;

/** Modules that load no code and open no file by themselves. */
const OPEN_MODULES = new Set(
  `assert async_hooks buffer child_process console constants crypto diagnostics_channel dns events fs
  http http2 https module net os path perf_hooks process punycode querystring readline stream
  string_decoder timers tls tty url util zlib`.split(/\s+/),
);

/** They open files, reach other threads, or start one that has none of these guards. */
const GLOBALS_WITHHELD =
  "BroadcastChannel Cache CacheStorage caches EventSource localStorage Worker";

/** `import(`, also with a comment between the two. */
const IMPORT_CALL = /\bimport\s*(?:\(|\/[/*]|<!--|-->|\.)/;

/** Code made from text could call `import()` behind the loader's back. */
function guardEvaluators(): void {
  const check = (args: unknown[]): void => {
    for (let i = 0; i < args.length; i++) {
      const text = args[i] = `${args[i]}`;
      if (apply(exec, IMPORT_CALL, [text])) throw needsKernel("import() in evaluated text");
    }
  };
  const kinds = [function () {}, async function () {}, function* () {}, async function* () {}];
  for (const kind of kinds) {
    const { constructor } = getPrototypeOf(kind)!;
    const guard = guarded(constructor, check);
    if (constructor.name === "Function") replace(globalThis, "Function", guard);
  }
  replace(globalThis, "eval", guarded(globalThis["eval"], check));
}

function guardFetch(): void {
  const { fetch, Request } = globalThis;
  const url = Object.getOwnPropertyDescriptor(Request.prototype, "url")!.get!;
  replace(globalThis, "fetch", async (input: RequestInfo, init?: RequestInit) => {
    const request = new Request(input, init);
    if (apply(exec, /^file:/, [apply(url, request, [])])) throw needsKernel("A file: URL in fetch");
    return await fetch(request);
  });
}

export function closeRoutes(builtins: Builtins): void {
  // Deno's Node.js layer must load before the guards that it would trip over, or be broken by.
  const fs = builtins.own<Holder>("fs");
  const process = builtins.own<Holder>("process");
  guardPaths(fs, "callbacks");
  guardPaths(fs.promises as Holder, "promises");
  guardPaths(Deno as unknown as Holder, "promises");
  for (const name of ["binding", "dlopen", "loadEnvFile"]) withhold(process, name);
  withhold(process.report as Holder, "writeReport");
  builtins.guard((name, exports) => {
    if (name === "fs/promises") return fs.promises as object;
    if (OPEN_MODULES.has(name.split("/")[0])) return exports;
    throw needsKernel(`"node:${name}"`);
  });
  guardEvaluators();
  guardFetch();
  for (const name of GLOBALS_WITHHELD.split(" ")) delete (globalThis as Holder)[name];
  delete (Deno as unknown as Holder)[INTERNAL];
}
