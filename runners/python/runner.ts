import { delimiter, dirname } from "node:path";
import type { JsonObject } from "../../lib/json/exact.ts";
import { describeArguments, RUN_WIRE } from "../command/run.ts";
import { COMMAND_WIRE } from "../command/wire.ts";
import { type InterpreterRequirement, locate } from "../interpreter/locate.ts";
import { commandFailure, resultOf } from "../printed_result.ts";
import type {
  InspectOptions,
  LaunchContext,
  Program,
  Runner,
  RunPlan,
  ShimLaunch,
} from "../runner.ts";
import { JSON_WIRE, type Wire } from "../wire.ts";
import { compileBundle, moduleCommand, stripBoms } from "./bundle/bundle.ts";
import { inspect, localImports } from "./inspect/inspect.ts";
import { guessLanguage } from "./inspect/other_language.ts";
import probe from "./interpreter/probe.py" with { type: "text" };
import { pythonIn, venvFor } from "./interpreter/venv.ts";

const WANTED: InterpreterRequirement = {
  language: "Python",
  names: ["python3", "python"],
  minimum: "3.11",
  remedy: "Install it from python.org or with the system's package manager, " +
    "or name one with --python PATH.",
  probe: ["-E", "-S", "-B", "-c", probe],
  variables: ["PYTHONUSERBASE"],
};

/** A script prints its result. If it fails, what it printed is part of the explanation. */
const SCRIPT_WIRE: Wire = {
  ...JSON_WIRE,
  stdoutIsResult: true,
  reply(kind, payload, { stdout }) {
    if (kind === "result") return resultOf(stdout);
    const fault = JSON.parse(payload);
    return { fault: { ...fault, message: commandFailure(fault.message, stdout).message } };
  },
};

const WIRES = {
  object: JSON_WIRE,
  keywords: JSON_WIRE,
  script: SCRIPT_WIRE,
  command: COMMAND_WIRE,
};

export const python: Runner = {
  registry: "pypi",
  confinesItself: false,
  standardPrograms: true,
  async locate(options) {
    const interpreter = await locate(WANTED, options);
    if (options.cache) await compileBundle(interpreter, options.cache);
    return interpreter;
  },
  inspect,
  localImports,
  planRun,
  start,
};

async function planRun(
  program: Program,
  values: JsonObject,
  options: Omit<InspectOptions, "diy">,
): Promise<RunPlan> {
  // If it is not Python, inspection says which language it looks like.
  if (options.defaulted && guessLanguage(program.source)) {
    await inspect({ ...program, callStyle: "command" }, { ...options, diy: false });
  }
  return { sent: { ...stripBoms(program), ...describeArguments(values) } };
}

async function start(program: Program, context: LaunchContext): Promise<ShimLaunch> {
  const { interpreter, packages, policy, confinement, scratch } = context;
  const findOwn = (pattern: RegExp): string[] => interpreter.read.filter((at) => pattern.test(at));
  const venv = packages && await venvFor(packages, interpreter);
  const executable = venv ? pythonIn(venv) : interpreter.path;
  const sites = packages ? [packages] : findOwn(/[\\/](site|dist)-packages$/);
  const { args, input } = moduleCommand("shim.main", interpreter, {
    ...stripBoms(program),
    callStyle: program.blank ? "command" : program.callStyle ?? "object",
    sites,
    installed: [...interpreter.read, ...sites],
    prefix: venv ?? findOwn(/[\\/]pyvenv\.cfg$/).map(dirname)[0],
    // `python3` by name must be the same Python as `sys.executable`.
    pathPrefix: venv && dirname(executable) + delimiter,
    scratch,
    sealed: context.sealed ?? false,
    memoryMb: policy.memoryMb,
    granted: confinement === "none" ? undefined : policy,
  });
  const env: Record<string, string> = { MPLBACKEND: "Agg" };
  // Without this, Apple's runtime ends a forked child that is the first to use one of its classes.
  if (Deno.build.os === "darwin") env.OBJC_DISABLE_INITIALIZE_FORK_SAFETY = "YES";
  // A framework build's python3 only starts this second program, which the sandbox would refuse.
  const [framework] = findOwn(/\/Python\.app\/Contents\/MacOS\/Python$/);
  if (framework) env.__PYVENV_LAUNCHER__ = executable;
  return {
    command: framework ?? executable,
    args,
    env,
    read: venv ? [venv] : [],
    overheadMb: 16,
    greeting: input,
    wire: program.blank ? RUN_WIRE : WIRES[program.callStyle ?? "object"],
  };
}
