import { isBuiltin } from "node:module";
import { Failure, messageOf } from "../../../lib/failure.ts";
import type { JsonObject } from "../../../lib/json/exact.ts";
import { isRelative, localCandidates, missingFile, unimportable } from "../specifiers.ts";
import { findEntry } from "./entry.ts";
import { importsOf } from "./imports.ts";
import { inferSchema } from "./infer.ts";
import { parse, type SourceFile } from "./parse.ts";
import { Scope } from "./scope.ts";

export interface Tool {
  files: SourceFile[];
  entry: string;
  entryPoint: string;
  /** The names of the declared packages. */
  dependencies: string[];
}

function checkImport(specifier: string, from: string, { files, dependencies }: Tool): void {
  if (isRelative(specifier)) {
    const candidates = localCandidates(specifier, from);
    if (files.some(({ path }) => candidates.includes(path))) return;
    throw new Failure(missingFile(specifier, from));
  }
  const reason = !isBuiltin(specifier) && unimportable(specifier, dependencies);
  if (reason) throw new Failure(reason);
}

function checkJson({ path, source }: SourceFile): void {
  try {
    JSON.parse(source.replace(/^\ufeff/, ""));
  } catch (error) {
    throw new Failure(`${path} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Checks a tool without running it. Gives `schema`, or else the one that its signature shows. */
export function inspect(tool: Tool, schema?: JsonObject): JsonObject {
  const scopes = new Map<string, Scope>();
  for (const file of tool.files) {
    if (file.path.endsWith(".json")) {
      checkJson(file);
      continue;
    }
    const tree = parse(file);
    scopes.set(file.path, new Scope(file.path, tree, scopes));
    for (const { specifier, needed } of importsOf(tree, file.typed)) {
      if (needed) checkImport(specifier, file.path, tool);
    }
  }
  const entry = findEntry(scopes.get(tool.entry)!, tool.entryPoint);
  return schema ?? inferSchema(entry);
}
