import { checkArguments } from "../../lib/workers/arguments.ts";
import { describeFault } from "../../lib/workers/outcome.ts";
import { Pools } from "../../lib/workers/pools.ts";
import { maskOutcome } from "../../lib/workers/masking.ts";
import { Mask } from "../../lib/secrets/mask.ts";
import { parseExact } from "../../lib/json/exact.ts";
import { runnerFor } from "../../runners/mod.ts";

/**
 * Inspects a source and readies it in the sandbox, with no catalog. Use with `await using`.
 * Options: any field of Program; `schema` (null infers it), `diy`, `defaulted`, `chosen`, `access`,
 * `cwd`, `packages`, `memoryMb`.
 */
export async function load(language, source, options = {}) {
  const { schema = { type: "object" }, diy = false, defaulted = false, chosen, ...rest } = options;
  const { access, cwd, packages, memoryMb = 512, ...fields } = rest;
  const runner = await runnerFor(language);
  const interpreter = await runner.locate({ chosen });
  const defaults = { files: {}, entryPoint: "main", dependencies: [], keepAlive: false };
  const program = { source, ...defaults, ...fields };
  const inspection = await runner.inspect(program, {
    interpreter,
    schema: schema ?? undefined,
    diy,
    defaulted,
  });
  const spec = {
    runner,
    program: { ...program, callStyle: inspection.callStyle },
    interpreter,
    packages,
    cwd,
    memoryMb,
    access: { read: [], write: [], net: [], run: [], env: {}, unsandboxed: false, ...access },
  };
  const pools = new Pools();
  const config = { keepAlive: program.keepAlive, spec: () => Promise.resolve(spec) };

  /**
   * The Outcome, with `result` parsed if there is one. Options: `timeoutMs`, `signal`, `onProgress`,
   * and `callTool(name, args)`, which gives a Reply.
   */
  async function call(args = {}, run = {}) {
    const whole = await pools.run(config, checkArguments(args), {
      timeoutMs: 30_000,
      callTool: (name) => Promise.reject(new Error(`No tool is named ${name}.`)),
      ...run,
    });
    const outcome = maskOutcome(whole, new Mask());
    return "json" in outcome ? { ...outcome, result: parseExact(outcome.json) } : outcome;
  }

  /** The returned value. Throws if the call failed. */
  async function result(args = {}, run = {}) {
    const outcome = await call(args, run);
    if (outcome.fault) throw new Error(describeFault(outcome));
    return outcome.result;
  }

  return { inspection, call, result, [Symbol.asyncDispose]: () => pools.close() };
}
