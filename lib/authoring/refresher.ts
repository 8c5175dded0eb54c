import type { CallContext } from "../calls/context.ts";
import { differInSource } from "../catalog/compare.ts";
import { Failure } from "../errors/failure.ts";
import { fingerprintOf } from "../files/fingerprint.ts";
import { watchedFiles } from "../inventory/entry_claims.ts";
import type { ReadyTool } from "../inventory/status.ts";
import type { Purpose, SaveServices } from "./save.ts";

/** Brings ready tools up to date: completes those never checked, and reloads watched files. */
export class Refresher {
  readonly #services: SaveServices;
  /** The work under way for each tool, which all of its callers wait for. */
  readonly #running = new Map<string, Promise<void>>();
  /** For each watched tool, its files as they were last read, and why they could not be used. */
  readonly #reloads = new Map<string, { fingerprint: string; problem?: string }>();

  constructor(services: SaveServices) {
    this.#services = services;
  }

  needsRefresh(tool: ReadyTool): boolean {
    if (!tool.checked) return true;
    if (!tool.entry.watch) return false;
    return this.#reloads.get(tool.name)?.fingerprint !== this.#fingerprint(tool);
  }

  refresh(tool: ReadyTool, { onProgress }: CallContext = {}): Promise<void> {
    return this.#running.getOrInsertComputed(tool.name, () => {
      const work = tool.checked ? this.#reload(tool) : this.#complete(tool, { onProgress });
      return work.finally(() => this.#running.delete(tool.name));
    });
  }

  /** Why the last save of a tool's watched file was not taken, if it was not. */
  reloadProblem({ name, entry }: ReadyTool): string | undefined {
    return entry.watch ? this.#reloads.get(name)?.problem : undefined;
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#running.values());
  }

  async #complete(tool: ReadyTool, context: CallContext): Promise<void> {
    // A server that only runs checked tools never loads the code that saves one.
    const { saveTool } = await import("./save.ts");
    const purpose: Purpose = { kind: "completion", previous: tool };
    await saveTool({ entry: tool.entry, trust: tool.trust }, { purpose, context }, this.#services);
  }

  /** A save that fails a check leaves the last good revision running. */
  async #reload(tool: ReadyTool): Promise<void> {
    const { inventory, log } = this.#services;
    const { name, entry: { source_path: path }, revision } = tool;
    const fingerprint = this.#fingerprint(tool);
    let problem: string | undefined;
    try {
      await this.#saveChangedFiles(tool);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problem = `The last save of ${path} was not taken, so revision ${revision} still runs. ` +
        error.message;
      log.change("reload failed", name, path);
    }
    const before = this.#reloads.get(name)?.problem;
    this.#reloads.set(name, { fingerprint, problem });
    if (problem !== before) inventory.reevaluate();
  }

  async #saveChangedFiles(previous: ReadyTool): Promise<void> {
    const { inventory, runtimes } = this.#services;
    const { project, readOnly } = inventory.settings;
    const { entry: old, trust } = previous;
    const { readSourceFiles } = await import("./source/read.ts");
    const granted = inventory.snapshot().granted(old, trust);
    const entry = await readSourceFiles(old, granted, { project, runtimes });
    if (!differInSource(entry, old)) return;
    const { saveTool } = await import("./save.ts");
    // Where the catalog may not be written, the new code runs from memory.
    const purpose: Purpose = trust === "recorded" && !readOnly
      ? { kind: "revision", action: "reloaded", previous }
      : { kind: "completion", previous };
    const draft = { entry, trust, origin: { replaces: old } };
    await saveTool(draft, { purpose, context: {} }, this.#services);
  }

  #fingerprint({ digest, entry }: ReadyTool): string {
    const files = watchedFiles(entry, this.#services.inventory.settings.project);
    return [digest, ...files.map(fingerprintOf)].join();
  }
}
