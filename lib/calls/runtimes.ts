import { join } from "node:path";
import { type Language, runnerFor } from "../../runners/mod.ts";
import type { Interpreter } from "../../runners/runner.ts";
import type { Entry } from "../catalog/entry.ts";
import type { Installed } from "../packages/mod.ts";
import type { Project } from "../project/project.ts";
import type { CallContext } from "./context.ts";

/** Finds the interpreters and installs the packages that tools run on. */
export class Runtimes {
  readonly #project: Project;
  readonly #chosen: { [language in Language]?: string };
  readonly #found = new Map<Language, Promise<Interpreter>>();
  readonly #closing = new AbortController();

  /** `chosen` has the interpreters that the user named. */
  constructor(project: Project, chosen: { [language in Language]?: string }) {
    this.#project = project;
    this.#chosen = chosen;
  }

  get project(): Project {
    return this.#project;
  }

  /** Each is found once. One that is missing is looked for again, as the user may install it. */
  interpreter(language: Language): Promise<Interpreter> {
    return this.#found.getOrInsertComputed(language, () => {
      const { root, state } = this.#project;
      const chosen = this.#chosen[language];
      const search = { project: root, chosen, cache: join(state, "interpreters") };
      const found = runnerFor(language).then((runner) => runner.locate(search));
      found.catch(() => this.#found.delete(language));
      return found;
    });
  }

  /** The entry's packages, fetched if need be, and at their pinned versions if it has any. */
  async packages(
    entry: Pick<Entry, "language" | "dependencies" | "pinned">,
    { signal, onProgress }: CallContext = {},
  ): Promise<Installed | undefined> {
    const { registry } = await runnerFor(entry.language);
    if (!registry || !entry.dependencies?.length) return undefined;
    const { install } = await import("../packages/mod.ts");
    let done = 0;
    return await install({
      registry,
      specs: entry.dependencies,
      pinned: entry.pinned,
      interpreter: await this.interpreter(entry.language),
      state: this.#project.state,
      project: this.#project.root,
      signal: AbortSignal.any([this.#closing.signal, ...signal ? [signal] : []]),
      onProgress: (message) => onProgress?.({ done: ++done, message }),
    });
  }

  /** Cancels the installs that are under way. */
  close(): void {
    this.#closing.abort();
  }
}
