import { stringifyExact } from "../../../lib/json/exact.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import { checksum, readCached, writeCached } from "../../interpreter/cache_file.ts";
import { runScript } from "../../interpreter/run_script.ts";
import type { Interpreter, Program } from "../../runner.ts";
import boot from "./boot.py" with { type: "text" };
import { SOURCE_BUNDLE } from "./modules.ts";

/**
 * `-I` keeps the working directory and the environment out. `-S` keeps installed packages from
 * running at start-up; the shim adds them itself, inside the sandbox.
 */
const FLAGS = ["-I", "-S", "-B", "-u", "-X", "utf8", "-X", "int_max_str_digits=0"];

/** The descriptor on which each module that can be started reads the bundle and its request. */
const INPUTS = { "shim.main": "3", "inspect.main": "0", "bundle.bytecode": "0" };

const bytecode = new WeakMap<Interpreter, string>();

/** Returns the arguments that start one of the bundled modules, and the input to send it. */
export function moduleCommand(
  module: keyof typeof INPUTS,
  interpreter: Interpreter,
  request: object,
): { args: string[]; input: string } {
  const bundle = bytecode.get(interpreter) ?? SOURCE_BUNDLE;
  return {
    args: [...FLAGS, "-c", boot, module, INPUTS[module]],
    input: `${new TextEncoder().encode(bundle).length}\n${bundle}${stringifyExact(request)}\n`,
  };
}

/** Compiling the bundle takes as long as starting Python, so the bytecode is kept in `cache`. */
export async function compileBundle(interpreter: Interpreter, cache: string): Promise<void> {
  const { path, version } = interpreter;
  const file = `${cache}/python-${version}-${checksum(path + SOURCE_BUNDLE)}.bytecode`;
  // The file ends with the version, which shows that it was written whole.
  const cached = readCached(file);
  if (cached?.endsWith(version)) return void bytecode.set(interpreter, cached);
  const command = moduleCommand("bundle.bytecode", interpreter, {});
  const { success, stdout } = await runScript(path, command);
  if (!success) return;
  bytecode.set(interpreter, stdout);
  writeCached(file, stdout + version);
}

/** Python accepts a byte-order mark in a file, but not in a string of source. */
export function stripBoms(program: Program): Program {
  const files = Object.entries(program.files).map(([path, text]) => [path, stripBom(text)]);
  return { ...program, source: stripBom(program.source), files: Object.fromEntries(files) };
}
