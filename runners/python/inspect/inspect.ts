import { Failure } from "../../../lib/errors/failure.ts";
import { parseExact } from "../../../lib/json/exact.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import { inspectCommand, type ParserOutline } from "../../command/schema.ts";
import type { Inspection, InspectOptions, Interpreter, Program } from "../../runner.ts";
import { runScript } from "../../interpreter/run_script.ts";
import { type Position, syntaxFailure } from "../../diagnostics/syntax_failure.ts";
import { guessLanguage } from "./other_language.ts";
import { moduleCommand, stripBoms } from "../bundle/bundle.ts";

export interface PackageImport {
  module: string;
  /** The package that it most likely comes from. */
  name: string;
  installed: boolean;
}

interface Answer extends Partial<Inspection> {
  outline?: ParserOutline;
  imports?: PackageImport[];
  paths?: string[];
  failure?: string;
  position?: Position;
}

export async function inspect(saved: Program, options: InspectOptions): Promise<Inspection> {
  const { interpreter, schema, diy, defaulted } = options;
  const program = stripBoms(saved);
  const answer = await analyse(interpreter, { ...program, schema, diy });
  if (answer.callStyle === "command") {
    return { ...inspectCommand(answer.outline, schema), isLibrary: answer.isLibrary };
  }
  if (!answer.failure) return { ...answer, schema: schema ?? answer.schema! };
  if (!answer.position) throw new Failure(answer.failure);
  const { path = program.path } = answer.position;
  const source = path && path !== program.path ? program.files[path] : program.source;
  const { message } = syntaxFailure(answer.failure, source, answer.position);
  const other = defaulted && guessLanguage(source);
  throw new Failure(
    other
      ? `The source looks like ${other}, but no "language" was given, so it was read as Python. ` +
        `Send it again with "language": "${other.toLowerCase()}".\n${message}`
      : `${message}\nIt was read as Python ${interpreter.version}.`,
  );
}

/** A file that does not parse imports nothing. `inspect` says what is wrong with it. */
export async function localImports(
  file: { path: string; source: string; entryPath: string },
  interpreter: Interpreter,
): Promise<string[]> {
  if (!file.source.includes("import")) return [];
  return (await analyse(interpreter, { ...file, source: stripBom(file.source) })).paths ?? [];
}

/** A program that does not parse imports nothing. */
export async function packageImports(
  program: Program,
  interpreter: Interpreter,
): Promise<PackageImport[]> {
  const sites = interpreter.read.filter((path) => path.endsWith("-packages"));
  return (await analyse(interpreter, { ...stripBoms(program), sites })).imports ?? [];
}

async function analyse(interpreter: Interpreter, request: object): Promise<Answer> {
  const { path } = interpreter;
  const command = moduleCommand("inspect.main", interpreter, request);
  const { success, stdout, stderr } = await runScript(path, command);
  if (success) return parseExact(stdout) as Answer;
  const why = stderr.trim().split("\n").at(-1) || "it crashed, as deep nesting can make it do";
  throw new Failure(`${path} could not read the source: ${why}`);
}
