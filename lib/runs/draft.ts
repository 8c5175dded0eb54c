import type { Draft } from "../authoring/draft.ts";
import { draftNewTool } from "../authoring/input/drafts.ts";
import { checkDeclarations } from "../authoring/inspect.ts";
import { withDeclaredPackages } from "../authoring/source/needs/packages.ts";
import { ANY_SOURCE, readSourceFiles } from "../authoring/source/read.ts";
import type { Runtimes } from "../calls/runtimes.ts";
import type { Entry } from "../catalog/entry.ts";
import { RUN_NAME } from "../catalog/names.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { JsonObject } from "../json/exact.ts";

/** Reads a run's fields as those of an entry. Only the user may name a file in place of a source. */
export async function draftRun(
  input: JsonObject,
  { inventory: { settings }, runtimes }: { inventory: Inventory; runtimes: Runtimes },
): Promise<Draft> {
  const { project, actor } = settings;
  if (!input.source && !(actor === "user" && input.source_path)) {
    throw new Failure(`There is no "source" to run.`);
  }
  const draft = draftNewTool({ ...input, name: "run", description: "Code that runs once." });
  let entry: Entry = { ...draft.entry, name: RUN_NAME, keep_alive: undefined };
  if (entry.source === undefined) {
    entry = await readSourceFiles(entry, ANY_SOURCE, { project, runtimes });
  }
  entry = await withDeclaredPackages(entry, runtimes);
  await checkDeclarations(entry);
  return { ...draft, entry };
}
