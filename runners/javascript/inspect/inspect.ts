import { isBuiltin } from "node:module";
import { Failure, messageOf } from "../../../lib/errors/failure.ts";
import type { JsonObject } from "../../../lib/json/exact.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import { PLAIN_SCHEMA } from "../../command/command_line.ts";
import type { Inspection } from "../../runner.ts";
import {
  explainMissingFile,
  findImportProblem,
  isRelative,
  localCandidates,
} from "../specifiers.ts";
import { findEntry } from "./entry.ts";
import { importsOf } from "./imports.ts";
import { inferSchema } from "./infer.ts";
import { parse, type SourceFile, type Tool } from "./parse.ts";
import { refusePositional } from "./positional.ts";
import { Scope } from "./scope.ts";

function importProblem(specifier: string, from: string, tool: Tool): string | undefined {
  if (isRelative(specifier)) {
    const candidates = localCandidates(specifier, from);
    const captured = tool.files.some(({ path }) => candidates.includes(path));
    return captured ? undefined : explainMissingFile(specifier, from);
  }
  return isBuiltin(specifier)
    ? undefined
    : findImportProblem(specifier, tool.dependencies)?.message;
}

function checkJson({ path, source }: SourceFile): void {
  try {
    JSON.parse(stripBom(source));
  } catch (error) {
    throw new Failure(`${path} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Checks a tool without running it. Without `schema`, infers the one that its signature shows. */
export function inspect(tool: Tool, schema?: JsonObject): Inspection {
  const scopes = new Map<string, Scope>();
  for (const file of tool.files) {
    if (file.path.endsWith(".json")) {
      checkJson(file);
      continue;
    }
    const tree = parse(file);
    scopes.set(file.path, new Scope(file.path, tree, scopes));
    const problems = importsOf(tree, file.typed).filter(({ needed }) => needed)
      .flatMap(({ specifier }) => importProblem(specifier, file.path, tool) ?? []);
    if (problems.length > 0) throw new Failure([...new Set(problems)].slice(0, 10).join("\n"));
  }
  if (tool.isCommand) return { callStyle: "command", schema: schema ?? PLAIN_SCHEMA };
  const entry = findEntry(scopes.get(tool.entry)!, tool.entryPoint);
  if (schema) refusePositional(entry, tool.entryPoint, schema);
  return { schema: schema ?? inferSchema(entry) };
}
