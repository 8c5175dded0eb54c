import { type EntryExports, exposeTopLevel, type RunEntry } from "./entry_point.ts";
import type { Greeting } from "../messages.ts";
import { type CommonJs, runWrapper, SCOPE_NAMES, type Wrapper } from "./commonjs.ts";
import type { Sources } from "./sources.ts";

const GATE = "$toolkilnGate";
/** Deno parses and copies a `data:` module many times over, which a long source cannot afford. */
const MAX_DATA_URL_CHARACTERS = 50_000;

/**
 * Compiles a tool of one file that imports nothing, without running it. This needs no `Loader`,
 * whose `node:vm` would triple the time that a Worker takes to start. For any other tool, and with
 * no kernel sandbox, where only `Loader` may compile code, it returns nothing.
 */
export async function compileStandalone(
  { withoutKernel, packages, files, entryPoint }: Greeting,
  sources: Sources,
  commonJs: CommonJs,
): Promise<RunEntry | undefined> {
  const { entry } = sources;
  const code = sources.code(entry);
  // A word in a comment or a string only sends the tool the slower way.
  const mentions = (word: string): boolean => new RegExp(`\\b${word}\\b`).test(code);
  if (withoutKernel || packages || Object.keys(files).length > 1 || mentions("import")) return;
  const wrapper = sources.formatOf(entry) !== "module" &&
    compileCommonJs(exposeTopLevel(code, entryPoint, "commonjs"), entry);
  if (wrapper) {
    const scope = commonJs.scopeOf(entry);
    return () => {
      const namespace = runWrapper(wrapper, scope) ?? {};
      return Promise.resolve({ namespace, exports: scope.module.exports } as EntryExports);
    };
  }
  if (code.length > MAX_DATA_URL_CHARACTERS || SCOPE_NAMES.some(mentions)) return;
  return await compileModule(exposeTopLevel(code, entryPoint, "module"));
}

function compileCommonJs(code: string, url: string): Wrapper | undefined {
  try {
    return globalThis["eval"](`(function (${SCOPE_NAMES}) {${code}\n})\n//# sourceURL=${url}`);
  } catch {
    return undefined;
  }
}

/** `import()` cannot compile without running, so the module starts by waiting at a gate. */
async function compileModule(code: string): Promise<RunEntry> {
  const arrived = Promise.withResolvers<void>();
  const opened = Promise.withResolvers<void>();
  Reflect.set(globalThis, GATE, () => {
    Reflect.deleteProperty(globalThis, GATE);
    arrived.resolve();
    return opened.promise;
  });
  const gated = `await ${GATE}();${code}`.toWellFormed();
  const loading = import(`data:text/javascript,${encodeURIComponent(gated)}`);
  await Promise.race([arrived.promise, loading.catch(() => {})]);
  return async () => {
    opened.resolve();
    return { namespace: await loading };
  };
}
