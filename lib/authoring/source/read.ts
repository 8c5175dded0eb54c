import type { Runtimes } from "../../calls/runtimes.ts";
import type { Entry } from "../../catalog/entry.ts";
import { type Claim, covers, EVERYTHING } from "../../permissions/claims.ts";
import { absolutePath } from "../../project/paths.ts";
import type { Project } from "../../project/project.ts";
import { captureSource } from "./capture.ts";

/** The user may read any file as a tool's source. */
export const ANY_SOURCE: Claim[] = [{ kind: "source", value: EVERYTHING }];

/**
 * Returns the entry with its `source_path` and that file's imports read again. Throws
 * `UnreadableSource` for a file that `granted` does not cover.
 */
export async function readSourceFiles(
  entry: Entry,
  granted: Claim[],
  { project, runtimes }: { project: Project; runtimes: Runtimes },
): Promise<Entry> {
  const { source_path: path, language } = entry;
  if (path === undefined) return entry;
  const main = absolutePath(`./${path}`, project);
  const mayRead = (file: string): boolean =>
    granted.some((claim) => covers(claim, { kind: "source", value: claim.imports ? main : file }));
  const interpreter = await runtimes.interpreter(language);
  const captured = await captureSource(project, { path, language, interpreter, mayRead });
  const read = { ...entry, files: undefined, ...captured };
  // A reload must not make a tool wait for approval of what it has done without.
  if (entry.source !== undefined) return read;
  const { withSurroundings } = await import("./needs/beside.ts");
  return await withSurroundings(read, { root: project.root!, runtimes });
}
