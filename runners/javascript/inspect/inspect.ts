import { isBuiltin } from "node:module";
import { join, relative } from "node:path";
import { Failure, messageOf } from "../../../lib/errors/failure.ts";
import { isWithin, realPathOf } from "../../../lib/files/real_path.ts";
import type { JsonObject } from "../../../lib/json/exact.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import { inspectCommand } from "../../command/schema.ts";
import type { Inspection, InspectOptions } from "../../runner.ts";
import { findInProject } from "../project_packages.ts";
import {
  explainMissingFile,
  findImportProblem,
  isPackage,
  isRelative,
  localCandidates,
  splitPackage,
} from "../specifiers.ts";
import { doesWork, isProgramMain, readParseArgs, readsCommandLine } from "./command.ts";
import { findEntry } from "./entry.ts";
import { importsOf } from "./imports.ts";
import { inferSchema } from "./infer.ts";
import { parse, type SourceFile, type Tool } from "./parse.ts";
import { inferPositional, takesPositional } from "./positional.ts";
import { type Found, Scope } from "./scope.ts";

function importProblem(
  specifier: string,
  from: string,
  { tool, project }: { tool: Tool; project: InspectOptions["project"] },
): string | undefined {
  if (isRelative(specifier)) {
    const candidates = localCandidates(specifier, from);
    const captured = tool.files.some(({ path }) => candidates.includes(path));
    return captured ? undefined : explainMissingFile(specifier, from);
  }
  const problem = !isBuiltin(specifier) && findImportProblem(specifier, tool.dependencies);
  if (!problem) return undefined;
  const folder = project && isPackage(specifier) && findInProject(specifier, from, project.root);
  if (!folder) return problem.message;
  const real = realPathOf(join(folder, splitPackage(specifier).name));
  // A workspace's package lies outside the folder, which has only a link to it.
  const needed = [folder, ...isWithin(folder, real) ? [] : [real]];
  if (project.canRead(real)) return undefined;
  const scopes = needed.map((path) => JSON.stringify(relative(project.root, path))).join(" and ");
  // A package of the project's own may share its name with a stranger's in the registry.
  return `Cannot import "${specifier}": the project has that package, and the tool may not read ` +
    `it. Add ${scopes} to "read" in its "permissions".`;
}

function checkJson({ path, source }: SourceFile): void {
  try {
    JSON.parse(stripBom(source));
  } catch (error) {
    throw new Failure(`${path} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Checks a tool without running it. Without `schema`, infers the one that its signature shows. */
export function inspect(
  tool: Tool,
  { schema, project }: Pick<InspectOptions, "schema" | "project">,
): Inspection {
  const scopes = new Map<string, Scope>();
  for (const file of tool.files) {
    if (file.path.endsWith(".json")) {
      checkJson(file);
      continue;
    }
    const tree = parse(file);
    scopes.set(file.path, new Scope(file.path, tree, scopes));
    const problems = importsOf(tree, file.typed).filter(({ needed }) => needed)
      .flatMap(({ specifier }) => importProblem(specifier, file.path, { tool, project }) ?? []);
    if (problems.length > 0) throw new Failure([...new Set(problems)].slice(0, 10).join("\n"));
  }
  const scope = scopes.get(tool.entry)!;
  const asCommand = (): Inspection => ({
    ...inspectCommand(readParseArgs(scope), schema),
    isLibrary: !doesWork(scope),
  });
  if (tool.isCommand) return asCommand();
  // A source is taken for a command only if it would not work as a function.
  const mayBeCommand = !schema && tool.entryPoint === "main" && doesWork(scope);
  let entry: Found | undefined;
  try {
    entry = findEntry(scope, tool.entryPoint);
    if (mayBeCommand && isProgramMain(entry.node, scope)) return asCommand();
    return inspectFunction(entry, tool.entryPoint, schema);
  } catch (error) {
    if (mayBeCommand && (!entry || readsCommandLine(scope))) return asCommand();
    throw error;
  }
}

function inspectFunction(entry: Found, name: string, schema?: JsonObject): Inspection {
  if (schema) {
    return takesPositional(entry, name, schema) ? { callStyle: "keywords", schema } : { schema };
  }
  try {
    return { schema: inferSchema(entry) };
  } catch (error) {
    const inferred = inferPositional(entry);
    if (!inferred) throw error;
    return { callStyle: "keywords", schema: inferred };
  }
}
