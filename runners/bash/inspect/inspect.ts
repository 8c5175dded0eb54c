import { parse } from "unbash";
import { Failure } from "../../../lib/errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../../lib/json/exact.ts";
import { didYouMean } from "../../../lib/text/nearest.ts";
import { inspectCommand } from "../../command/schema.ts";
import type { Inspection, InspectOptions, Interpreter, Program } from "../../runner.ts";
import { runScript } from "../../interpreter/run_script.ts";
import { syntaxFailure } from "../../diagnostics/syntax_failure.ts";
import { callsOfEntry, functionNames, parseFiles, type ScriptFile, variableFor } from "./files.ts";

export async function inspect(program: Program, options: InspectOptions): Promise<Inspection> {
  const files = parseFiles(program);
  for (const file of files) {
    const path = program.path === undefined ? undefined : file.path;
    refuseMarkdown(file, path);
    await checkSyntax(file, options.interpreter, path);
  }
  const mayBeCommand = !program.callStyle && !options.schema && program.entryPoint === "main";
  if (program.callStyle === "command" || (mayBeCommand && isCommand(files))) {
    return { ...inspectCommand(undefined, options.schema), isLibrary: !hasCommands(files[0]) };
  }
  checkEntryPoint(files, program.entryPoint);
  if (options.schema) checkSpelling(files, options.schema);
  return { schema: options.schema ?? inferSchema(files, program.entryPoint) };
}

/** A fenced block is valid Bash: it runs the block, and then runs what that printed. */
function refuseMarkdown({ text, outline }: ScriptFile, path?: string): void {
  const fence = outline.commands.find(({ node }) => /^(```|~~~)/.test(node.name?.text ?? ""));
  if (!fence) return;
  const at = { path, ...positionOf(text, fence.node.pos) };
  throw syntaxFailure("a Markdown fence is not a command.", text, at);
}

/** Bash reads a pipe a byte at a time, and the nameless file behind a here-string in blocks. */
const RELAY_THROUGH_FILE = 'exec "$0" "$@" <<<"$(</dev/stdin)"';
const LONG_TEXT = 100_000;

/** The Bash that will run the file has the last word, as versions differ in what they parse. */
async function checkSyntax({ text }: ScriptFile, bash: Interpreter, path?: string): Promise<void> {
  const nul = text.indexOf("\0");
  if (nul >= 0) {
    const message = "a script cannot hold a NUL character. Save it as UTF-8.";
    throw syntaxFailure(message, text, { path, ...positionOf(text, nul) });
  }
  const extglob = text.includes("extglob") ? ["-O", "extglob"] : [];
  const bare = ["--noprofile", "--norc"];
  const relay = text.length > LONG_TEXT ? ["-c", RELAY_THROUGH_FILE, bash.path, ...bare] : [];
  const args = [...bare, ...relay, ...extglob, "-n"];
  const { success, stderr } = await runScript(bash.path, { args, input: text });
  const reported = stderr.match(/: line (\d+): (?:warning: )?(.*)/);
  // Bash only warns of an unclosed here-document, and gives status 0 for a bad [[ ]].
  if (success && !/syntax error|conditional|delimited by end-of-file/.test(stderr)) return;
  if (!reported) {
    throw new Failure(`Bash could not check the script: ${stderr.trim().slice(0, 500)}`);
  }

  const message = reported[2].replace(/^syntax error:? /, "");
  const opened = message.match(/^here-document at line (\d+)/)?.[1];
  const line = Math.min(Number(opened ?? reported[1]), text.trimEnd().split("\n").length);
  const parsed = parse(text).errors?.map(({ pos }) => positionOf(text, pos));
  const column = parsed?.find((at) => at.line === line)?.column;
  throw syntaxFailure(message, text, { path, line, column });
}

function positionOf(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: lines.at(-1)!.length + 1 };
}

function checkEntryPoint(files: ScriptFile[], entryPoint: string): void {
  const functions = functionNames(files);
  if (functions.includes(entryPoint)) return;
  if (
    entryPoint === "main" && hasCommands(files[0]) &&
    callsOfEntry(files[0], entryPoint).length === 0
  ) {
    return;
  }
  const found = functions.length > 0 ? ` It defines ${functions.slice(0, 20).join(", ")}.` : "";
  throw new Failure(
    `The script defines no function "${entryPoint}".${found}${didYouMean(entryPoint, functions)} ` +
      `Define \`${entryPoint}() { ...; }\`, or set "entry_point".`,
  );
}

function hasCommands({ outline }: ScriptFile): boolean {
  return outline.commands.some(({ node, inside }) =>
    inside === undefined && node.name?.value !== "set"
  );
}

/** A command reads its positional parameters, and runs any `main` by itself. */
function isCommand(files: ScriptFile[]): boolean {
  const [own] = files;
  const assigned = files.flatMap(({ outline }) => outline.assignments.map(({ name }) => name));
  if (argumentVariables(files).some((name) => !assigned.includes(name))) return false;
  const calls = callsOfEntry(own, "main");
  if (functionNames(files).includes("main") !== calls.length > 0) return false;
  return files.some((file) => readsJson(file, "main"));
}

function argumentVariables(files: ScriptFile[]): string[] {
  const variables = new Set(files.flatMap(({ outline }) => [...outline.variables]));
  return [...variables].filter((name) => name === "ARGS" || name.startsWith("ARG_"));
}

/** Authors tend to write shell variables in capitals, and Bash reads a misspelt one as empty. */
function checkSpelling(files: ScriptFile[], { properties }: JsonObject): void {
  const names = Object.keys(isJsonObject(properties) ? properties : {}).map(variableFor);
  const byCapitals = new Map(names.map((name) => [name.toUpperCase(), name]));
  const assigned = files.flatMap(({ outline }) => outline.assignments.map(({ name }) => name));
  const known = new Set([...names, ...assigned]);
  for (const used of argumentVariables(files)) {
    const meant = byCapitals.get(used.toUpperCase());
    if (!meant || known.has(used)) continue;
    throw new Failure(`$${used} would be empty, as names keep their letter case. Use $${meant}.`);
  }
}

/** Bash declares no parameters, so a schema is inferred only for a script that uses none. */
function inferSchema(files: ScriptFile[], entryPoint: string): JsonObject {
  const used = argumentVariables(files);
  if (used.length === 0 && !files.some((file) => readsJson(file, entryPoint))) {
    return { type: "object", properties: {}, additionalProperties: false };
  }
  const keys = used.map((name) => name.slice("ARG_".length)).filter(Boolean);
  const names = keys.length > 0 ? keys.slice(0, 20) : ["name"];
  const properties = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  throw new Failure(
    `The script uses its arguments, and Bash does not declare their types. Give an ` +
      `"input_schema", such as ${JSON.stringify({ type: "object", properties })}.`,
  );
}

function readsJson(file: ScriptFile, entryPoint: string): boolean {
  const calls = callsOfEntry(file, entryPoint);
  return file.outline.positionals.some(({ node, inside }) =>
    inside === entryPoint ||
    (!inside && !calls.some(({ node: call }) => call.pos <= node.pos && node.end <= call.end))
  );
}
