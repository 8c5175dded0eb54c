import { locate, type Wanted } from "../interpreter/locate.ts";
import { resultOf } from "../printed_result.ts";
import type { Program, Runner, Setting, Start } from "../runner.ts";
import { JSON_WIRE, type Wire } from "../wire.ts";
import { inspect, localImports } from "./inspect/inspect.ts";
import probe from "./probe.py" with { type: "text" };
import { compileShim, shim, withoutMarks } from "./bundle/bundle.ts";

const WANTED: Wanted = {
  language: "Python",
  names: ["python3", "python"],
  minimum: "3.9",
  remedy: "Install it from python.org or with the system's package manager, " +
    "or name one with --python PATH.",
  probe: ["-E", "-S", "-B", "-c", probe],
  variables: ["PYTHONUSERBASE"],
};

const SCRIPT_WIRE: Wire = {
  ...JSON_WIRE,
  stdoutIsResult: true,
  reply: (kind, payload, output) =>
    kind === "result" ? resultOf(output.stdout) : JSON_WIRE.reply(kind, payload, output),
};

export const python: Runner = {
  registry: "pypi",
  confinesItself: false,
  standardPrograms: true,
  async locate(search) {
    const interpreter = await locate(WANTED, search);
    if (search.cache) await compileShim(interpreter, search.cache);
    return interpreter;
  },
  inspect,
  localImports,
  start: (program, setting) => Promise.resolve(start(program, setting)),
};

function start(program: Program, { interpreter, packages, policy, confinement }: Setting): Start {
  const own = (pattern: RegExp): string[] => interpreter.read.filter((path) => pattern.test(path));
  const { args, input } = shim("parent", interpreter, {
    ...withoutMarks(program),
    callStyle: program.callStyle ?? "object",
    sites: packages ? [packages] : own(/[\\/](site|dist)-packages$/),
    prefix: own(/[\\/]pyvenv\.cfg$/)[0]?.replace(/[\\/][^\\/]+$/, ""),
    memoryMb: policy.memoryMb,
    granted: confinement === "none" ? undefined : policy,
  });
  const env: Record<string, string> = { MPLBACKEND: "Agg" };
  // Apple's runtime otherwise ends a forked child that is first to use one of its classes.
  if (Deno.build.os === "darwin") env.OBJC_DISABLE_INITIALIZE_FORK_SAFETY = "YES";
  // A framework build's python3 only starts this second program, which the sandbox would refuse.
  const [framework] = own(/\/Python\.app\/Contents\/MacOS\/Python$/);
  if (framework) env.__PYVENV_LAUNCHER__ = interpreter.path;
  return {
    command: framework ?? interpreter.path,
    args,
    env,
    read: [],
    overheadMb: 16,
    greeting: input,
    wire: program.callStyle === "script" ? SCRIPT_WIRE : JSON_WIRE,
  };
}
