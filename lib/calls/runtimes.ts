import { join } from "node:path";
import { type Language, runnerFor } from "../../runners/mod.ts";
import type { Interpreter } from "../../runners/runner.ts";
import { readScriptMetadata, satisfies } from "../../runners/python/script_metadata.ts";
import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import type { Installed, InstallRequest } from "../packages/mod.ts";
import type { Project } from "../project/project.ts";
import type { CallContext } from "./context.ts";
import { findOtherPythons } from "./python_choice.ts";

type Needs = Pick<Entry, "language" | "source" | "dependencies" | "pinned">;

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

  /** The first interpreter that a tool's source allows. */
  async interpreterFor(entry: Needs): Promise<Interpreter> {
    return (await this.#interpretersFor(entry).next()).value!;
  }

  /**
   * The entry's packages, fetched if need be, and at their pinned versions if it has any. They come
   * with the interpreter that they are for: the first that has a build of each.
   */
  async packages(
    entry: Needs,
    context: CallContext = {},
  ): Promise<(Installed & { interpreter: Interpreter }) | undefined> {
    const request = await this.#requestFor(entry, context);
    if (!request) return undefined;
    const { installForAny } = await import("../packages/any_interpreter.ts");
    return await installForAny(this.#interpretersFor(entry), request);
  }

  /** Throws if the entry's packages are sure not to install. It fetches none of them. */
  async checkPackages(entry: Needs, context: CallContext): Promise<void> {
    const request = await this.#requestFor(entry, context);
    if (!request) return;
    const { checkInstallable } = await import("../packages/mod.ts");
    await checkInstallable({ ...request, interpreter: await this.interpreterFor(entry) });
  }

  async #requestFor(
    entry: Needs,
    { signal, onProgress }: CallContext,
  ): Promise<Omit<InstallRequest, "interpreter"> | undefined> {
    const { registry } = await runnerFor(entry.language);
    if (!registry || !entry.dependencies?.length) return undefined;
    let done = 0;
    return {
      registry,
      specs: entry.dependencies,
      pinned: entry.pinned,
      state: this.#project.state,
      project: this.#project.root,
      signal: AbortSignal.any([this.#closing.signal, ...signal ? [signal] : []]),
      onProgress: (message) => onProgress?.({ done: ++done, message }),
    };
  }

  /** Others than the usual one are looked for only if they are needed, and the user named none. */
  async *#interpretersFor(
    { language, source = "" }: Needs,
  ): AsyncGenerator<Interpreter, undefined> {
    const usual = await this.interpreter(language);
    if (language !== "python") return void (yield usual);
    const { "requires-python": range = "" } = await readScriptMetadata(source);
    if (satisfies(usual.version, range)) yield usual;
    const { root, state } = this.#project;
    const search = { project: root, cache: join(state, "interpreters") };
    const others = this.#chosen.python ? [] : await findOtherPythons(search);
    const fitting = others.filter(({ version }) =>
      version !== usual.version && satisfies(version, range)
    );
    yield* fitting;
    if (fitting.length > 0 || satisfies(usual.version, range)) return;
    throw new Failure(
      `The script requires Python ${range}, but ${usual.path} is ${usual.version}. Put one that ` +
        `fits on PATH, under a name such as python3.12, or name it with --python PATH.`,
      { code: "unavailable" },
    );
  }

  /** Cancels the installs that are under way. */
  close(): void {
    this.#closing.abort();
  }
}
