import { Failure, messageOf } from "../errors/failure.ts";
import type { Binding } from "../network/binding.ts";
import { personalProject, type Project } from "../project/project.ts";
import type { Keychain } from "./keychain.ts";
import { checkVariable } from "./names.ts";
import { checkValue, type Secret, type Source } from "./secret.ts";
import { SecretFile } from "./secret_file.ts";

/** A command's output is used for this long, because it is often a token that expires. */
export const COMMAND_VALUE_MS = 5 * 60_000;

/** A project's secrets, which a tool gets only by declaring them in `env`. */
export class Secrets {
  /** The files in which a name is sought, in order. New secrets go into the last. */
  readonly files: SecretFile[];
  /** The secrets of personal tools, whose approvals hold in every project. */
  readonly personal: Secrets;
  readonly #project: Project;
  readonly #usesKeychain: boolean;
  readonly #fetched = new Map<string, { value: Promise<string>; until: number }>();

  /** Without `keychain`, new values go into the file. */
  constructor(project: Project, options: { keychain?: boolean } = {}) {
    this.#project = project;
    this.#usesKeychain = options.keychain ?? false;
    this.files = [project, project.mainCheckout ?? []].flat()
      .map(({ projectState }) => new SecretFile(projectState));
    // The project's folder is passed on, so that no program is looked for in it.
    const { projectState } = personalProject(project);
    this.personal = project.projectState === projectState
      ? this
      : new Secrets({ ...personalProject(project), root: project.root }, options);
  }

  /** The store from which a tool gets its secrets. */
  of(isPersonal: boolean): Secrets {
    return isPersonal ? this.personal : this;
  }

  find(name: string): Secret | undefined {
    return this.files.map((file) => file.read().get(name)).find(Boolean);
  }

  names(): string[] {
    return [...new Set(this.files.flatMap((file) => [...file.read().keys()]))].sort();
  }

  /** Returns a secret's value. A failure is not remembered, so the next use tries again. */
  async valueOf(name: string, secret: Secret): Promise<string> {
    if ("value" in secret) return secret.value;
    const key = JSON.stringify([name, secret]);
    if (!(Date.now() < (this.#fetched.get(key)?.until ?? 0))) {
      const value = import("./fetch_value.ts")
        .then(({ fetchValue }) => fetchValue(secret, this.#project));
      const until = "command" in secret ? Date.now() + COMMAND_VALUE_MS : Infinity;
      this.#fetched.set(key, { value, until });
    }
    return await this.#fetched.get(key)!.value.catch((cause) => {
      this.#fetched.delete(key);
      const from = "command" in secret ? "its command" : "the keychain, which may be locked";
      const message = `The value of ${name} could not be had from ${from}. ${messageOf(cause)}`;
      throw new Failure(message, { code: "unavailable", cause });
    });
  }

  /** Makes the next use of a secret fetch its value again. */
  forgetValue(name: string, secret: Secret): void {
    this.#fetched.delete(JSON.stringify([name, secret]));
  }

  /** Returns the keychain that takes new values. Throws, with the reason, if there is none. */
  async keychain(): Promise<Keychain> {
    if (!this.#usesKeychain) {
      throw new Failure("TOOLKILN_KEYCHAIN is off.", { code: "unavailable" });
    }
    const keychain = (await import("./keychain.ts")).findKeychain(this.#project.root);
    await keychain.probe();
    return keychain;
  }

  /** Stores a value, or a command that prints one. `notInKeychain` says why it is in the file. */
  async set(
    name: string,
    given: string | { command: string },
    binding?: Binding,
  ): Promise<{ secret: Secret; notInKeychain?: string }> {
    checkVariable(name);
    const { source, notInKeychain } = typeof given === "string"
      ? await this.#keep(name, checkValue(given))
      : { source: given, notInKeychain: undefined };
    const secret = { ...source, binding };
    if ("command" in secret) await this.valueOf(name, secret);
    await this.#discard(await this.files.at(-1)!.update((rows) => rows.set(name, secret)));
    await this.#removeFrom(this.files.slice(0, -1), name);
    return { secret, notInKeychain };
  }

  remove(name: string): Promise<boolean> {
    return this.#removeFrom(this.files, name);
  }

  /** Moves the values that are in a file into the keychain, and returns their names. */
  async migrate(): Promise<string[]> {
    const moved: string[] = [];
    for (const file of this.files) {
      for (const [name, secret] of file.read()) {
        const { source } = "value" in secret ? await this.#keep(name, secret.value) : {};
        if (!source || "value" in source) continue;
        const replaced = await file.update((rows) => {
          // Another process may have set it meanwhile.
          if (JSON.stringify(rows.get(name)) !== JSON.stringify(secret)) return;
          rows.set(name, { ...source, binding: secret.binding });
        });
        if (replaced.length > 0) moved.push(name);
        else await this.#discard([source]);
      }
    }
    return moved;
  }

  async #keep(name: string, value: string): Promise<{ source: Source; notInKeychain?: string }> {
    try {
      const keychain = await this.keychain();
      const { addItem } = await import("./keychain.ts");
      const label = `toolkiln: ${name} (${this.#project.root ?? "personal"})`;
      return { source: { keychain: await addItem(keychain, { label, value }) } };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { source: { value }, notInKeychain: error.message };
    }
  }

  async #removeFrom(files: SecretFile[], name: string): Promise<boolean> {
    const holding = files.filter((file) => file.read().has(name));
    for (const file of holding) await this.#discard(await file.update((rows) => rows.delete(name)));
    return holding.length > 0;
  }

  async #discard(sources: Source[]): Promise<void> {
    for (const source of sources) {
      if (!("keychain" in source)) continue;
      const { findKeychain } = await import("./keychain.ts");
      try {
        await findKeychain(this.#project.root, source.keychain).remove(source.keychain.id);
      } catch (error) {
        throw new Failure(
          `The change was made, but the old value is still in the keychain, under the account ` +
            `${source.keychain.id}. Delete it there. ${messageOf(error)}`,
          { code: "unavailable" },
        );
      }
    }
  }
}
