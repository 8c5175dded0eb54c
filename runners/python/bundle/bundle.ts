import { stringifyExact } from "../../../lib/json/exact.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import { checksum, readCached, writeCached } from "../../interpreter/cache_file.ts";
import type { Interpreter, Program } from "../../runner.ts";
import { runScript } from "../../interpreter/run_script.ts";
import { SOURCE_BUNDLE } from "./modules.ts";
import boot from "../shim/boot.py" with { type: "text" };

/**
 * Isolated from the working directory and the environment, and without `site`, whose work the shim
 * does only when a tool needs it.
 */
const FLAGS = ["-I", "-S", "-B", "-u", "-X", "utf8", "-X", "int_max_str_digits=0"];

const bytecode = new WeakMap<Interpreter, string>();

/** The arguments that start a module of the shim, and what to send it. */
export function shim(
  entry: "parent" | "analysis" | "bytecode",
  interpreter: Interpreter,
  request: object,
): { args: string[]; input: string } {
  const bundle = bytecode.get(interpreter) ?? SOURCE_BUNDLE;
  return {
    args: [...FLAGS, "-c", boot, entry, entry === "parent" ? "3" : "0"],
    input: `${new TextEncoder().encode(bundle).length}\n${bundle}${stringifyExact(request)}\n`,
  };
}

/** Compiling the shim takes as long as starting Python, so it is done once for all servers. */
export async function compileShim(interpreter: Interpreter, cache: string): Promise<void> {
  const { path, version } = interpreter;
  const file = `${cache}/python-${version}-${checksum(path + SOURCE_BUNDLE)}.bytecode`;
  // The last word shows that the file was written whole.
  const cached = readCached(file);
  if (cached?.endsWith(version)) return void bytecode.set(interpreter, cached);
  const { success, stdout } = await runScript(path, shim("bytecode", interpreter, {}));
  if (!success) return;
  bytecode.set(interpreter, stdout);
  writeCached(file, stdout + version);
}

export function withoutMarks(program: Program): Program {
  const files = Object.entries(program.files).map(([path, text]) => [path, stripBom(text)]);
  return { ...program, source: stripBom(program.source), files: Object.fromEntries(files) };
}
