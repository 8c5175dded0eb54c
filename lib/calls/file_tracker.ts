import type { CallChanges } from "../changes/call_changes.ts";
import type { JournalAccess } from "../changes/store.ts";
import { type Changes, NOT_RECORDED } from "../changes/summary.ts";
import { scopeFor } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import type { FileReport } from "../sandbox/sandbox.ts";
import type { CallFiles } from "../workers/recorder.ts";

const SHOWN_PATHS = 5;

/** What one outermost call did to files, through its own tool and those that it called. */
export class FileTracker implements CallFiles {
  readonly #tool: string;
  readonly #reports: FileReport[] = [];
  #record?: CallChanges;
  #unrecorded = false;
  #ended = false;

  constructor(tool: string) {
    this.#tool = tool;
  }

  record({ startRecord }: JournalAccess): CallChanges | undefined {
    return this.#ended ? undefined : this.#record ??= startRecord(this.#tool);
  }

  addReport(report: FileReport | undefined, { writes }: { writes: boolean }): void {
    if (report) this.#reports.push(report);
    else this.#unrecorded ||= writes;
  }

  /** `notes` tell of what the sandbox did that the tool itself could not notice. */
  async finish(project: Project): Promise<{ changes?: Changes; notes: string }> {
    const wasEnded = this.#ended;
    this.#ended = true;
    if (wasEnded || !this.#record && !this.#unrecorded && this.#reports.length === 0) {
      return { notes: "" };
    }
    const summary = await this.#record?.finish();
    const note = (paths: string[], text: string): string[] => {
      const names = [...new Set(paths)].map((path) => JSON.stringify(scopeFor(path, project)));
      const more = names.length > SHOWN_PATHS ? ` and ${names.length - SHOWN_PATHS} more` : "";
      return names.length > 0 ? [`${text}: ${names.slice(0, SHOWN_PATHS).join(", ")}${more}.`] : [];
    };
    const notes = [
      ...note(
        this.#reports.flatMap(({ unlisted }) => [...unlisted]),
        "Folder listings left out these credential files, as no permission names them",
      ),
      ...note(
        this.#reports.flatMap(({ discarded }) => discarded),
        "These files lie outside the write scopes, and were discarded",
      ),
      this.#record?.failure ?? "",
    ].filter(Boolean).join("\n");
    if (!this.#unrecorded) return { changes: summary, notes };
    const warning = "Some of the call's tools ran unconfined, and their changes were not recorded.";
    return { changes: summary ? { ...summary, warning } : NOT_RECORDED, notes };
  }
}
