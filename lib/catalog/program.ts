import type { Program } from "../../runners/runner.ts";
import type { Entry } from "./entry.ts";

/** The code of an entry whose source has been read. */
export function programOf(entry: Entry & Pick<Program, "blank">): Program {
  return {
    source: entry.source!,
    path: entry.source_path,
    files: entry.files ?? {},
    entryPoint: entry.entry_point ?? "main",
    callStyle: entry.call_style,
    dependencies: entry.dependencies ?? [],
    keepAlive: entry.keep_alive ?? false,
    ...entry.blank && { blank: true },
  };
}
