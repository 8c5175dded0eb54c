import { join, posix } from "node:path";
import { type Language, languageOf, runnerFor } from "../../../runners/mod.ts";
import type { Interpreter } from "../../../runners/runner.ts";
import { Failure } from "../../errors/failure.ts";
import { LIMITS } from "../../product/limits.ts";
import type { Project } from "../../project/project.ts";
import { isProjectPath } from "../../catalog/field_types.ts";
import { languageOfShebang } from "./language.ts";
import { checkSourcePath, readSource } from "./path.ts";

/** Reading this file for the agent needs the user's approval. */
export class UnreadableSource extends Failure {
  /** `path` is absolute. */
  constructor(readonly path: string) {
    super(`Reading ${path} as a tool's source needs the user's approval, or --allow-read.`, {
      code: "not_allowed",
    });
  }
}

export interface Capture {
  path: string;
  language: Language;
  interpreter: Interpreter;
  mayRead(absolutePath: string): boolean;
}

export interface Captured {
  source_path: string;
  source: string;
  files?: Record<string, string>;
}

const MOST_FILES = 500;

/** Reads a source file and, in turn, every local file that it imports. */
export async function captureSource(
  project: Pick<Project, "root">,
  capture: Capture,
): Promise<Captured> {
  const { language, interpreter, mayRead } = capture;
  const entryPath = checkSourcePath(project, capture.path, language);
  const absolute = (path: string): string => join(project.root!, path);
  if (!mayRead(absolute(entryPath))) throw new UnreadableSource(absolute(entryPath));
  const source = readSource(absolute(entryPath));
  if (source === undefined) {
    throw new Failure(`There is no file ${entryPath} in ${project.root}. Check the source_path.`);
  }
  if (!languageOf(entryPath) && languageOfShebang(source) !== language) {
    throw new Failure(`${entryPath} has no extension, and no "#!" line that names ${language}.`);
  }
  const runner = await runnerFor(language);
  const files = new Map([[entryPath, source]]);
  const tried = new Set([entryPath]);
  let bytes = new Blob([source]).size;
  // A map's iterator also visits what is added on the way.
  for (const [path, source] of files) {
    for (const named of await runner.localImports({ path, source, entryPath }, interpreter)) {
      const imported = posix.normalize(named);
      if (tried.has(imported)) continue;
      tried.add(imported);
      if (!isProjectPath(imported) || !isCandidate(absolute(imported))) continue;
      checkImport(imported, path);
      if (!mayRead(absolute(imported))) throw new UnreadableSource(absolute(imported));
      const text = readSource(absolute(imported));
      if (text === undefined) continue;
      files.set(imported, text);
      bytes += new Blob([text]).size;
      if (bytes > LIMITS.sourceBytes || files.size > MOST_FILES) {
        throw new Failure(
          `${entryPath} and its local imports are past the limit of ${LIMITS.sourceBytes / 1e6} ` +
            `MB or ${MOST_FILES} files. Import less, or declare packages in "dependencies".`,
        );
      }
    }
  }
  files.delete(entryPath);
  const imports = [...files].sort(([a], [b]) => a < b ? -1 : 1);
  return {
    source_path: entryPath,
    source,
    ...files.size > 0 && { files: Object.fromEntries(imports) },
  };
}

function isCandidate(path: string): boolean {
  try {
    return !Deno.lstatSync(path).isDirectory;
  } catch {
    return false;
  }
}

/** What is captured goes into the catalog, and often into Git, which is no place for a `.env`. */
function checkImport(path: string, importer: string): void {
  if (languageOf(path) || path.endsWith(".json")) return;
  throw new Failure(
    `${importer} imports ${path}, which is not a source file by its extension. Rename it, or ` +
      'to use it as data, declare it under "read" in "permissions" and open it.',
  );
}
