import { Failure } from "../errors/failure.ts";
import type { Binding, BoundSecret } from "../network/binding.ts";
import { Credentials } from "./credentials.ts";
import type { Secret } from "./secret.ts";
import { COMMAND_VALUE_MS, type Secrets } from "./store.ts";

/** Where a variable's value comes from: a stored secret, the server's own variable, or nowhere. */
type Origin = Secret | string | undefined;

interface VariableSources {
  secrets: Secrets;
  /** The server's variables that no tool may get. */
  withheld?: string[];
}

/** The variables that one tool declares, as they were when its claims were granted. */
export class ToolVariables {
  /** It learns each value as that is fetched, which is before any worker can hold it. */
  readonly credentials = new Credentials();
  readonly #sources: VariableSources;
  readonly #origins: Map<string, Origin>;
  readonly #placeholders = new Map<string, string>();
  readonly #learnt = new Set<string>();
  /** When a value that a command printed was first handed to a worker. */
  #handedOver = Infinity;

  constructor(names: string[], sources: VariableSources) {
    this.#sources = sources;
    this.#origins = new Map(names.map((name) => [name, this.#originOf(name)]));
  }

  /** The variables that have no value, and that the user could give one. */
  get unset(): string[] {
    return [...this.#origins.keys()].filter((name) =>
      this.#origins.get(name) === undefined && !this.#sources.withheld?.includes(name)
    );
  }

  get bindings(): [name: string, binding: Binding][] {
    return [...this.#origins].flatMap(([name, origin]) =>
      typeof origin === "object" && origin.binding ? [[name, origin.binding]] : []
    );
  }

  get unchanged(): boolean {
    return this.#origins.entries().every(([name, origin]) => isSame(origin, this.#originOf(name)));
  }

  /** Whether workers hold a command's output that may have expired. */
  get stale(): boolean {
    return Date.now() - this.#handedOver > COMMAND_VALUE_MS;
  }

  /** Returns what a worker gets: values, and placeholders with the secrets that they stand for. */
  async load(): Promise<{ values: Map<string, string>; bound: BoundSecret[] }> {
    const values = new Map<string, string>();
    const bound: BoundSecret[] = [];
    for (const [name, origin] of this.#origins) {
      if (origin === undefined) continue;
      // A bound value is fetched too, so that a failure comes as the call's own error.
      values.set(name, await this.#valueOf(name, origin));
      if (typeof origin === "string") continue;
      if (origin.binding) bound.push(this.#bind(name, origin.binding));
      else if ("command" in origin) this.#handedOver = Math.min(this.#handedOver, Date.now());
    }
    for (const { name, placeholder } of bound) values.set(name, placeholder);
    return { values, bound };
  }

  /** The secret is looked up for each request, so that a long call sees it rotated or removed. */
  #bind(name: string, binding: Binding): BoundSecret {
    const { secrets } = this.#sources;
    // It is random, so that text from elsewhere cannot name it, and needs no quoting anywhere.
    const random = (): string => `toolkiln_placeholder_${crypto.randomUUID().replaceAll("-", "")}`;
    return {
      name,
      binding,
      placeholder: this.#placeholders.getOrInsertComputed(name, random),
      value: async () => {
        const secret = secrets.find(name);
        if (secret && isSame(secret.binding, binding)) return await this.#valueOf(name, secret);
        throw new Failure(`${name} was removed or bound anew during the call.`, {
          code: "not_allowed",
        });
      },
      onRejected() {
        const secret = secrets.find(name);
        if (secret && "command" in secret) secrets.forgetValue(name, secret);
      },
    };
  }

  async #valueOf(name: string, origin: Secret | string): Promise<string> {
    const isStored = typeof origin !== "string";
    const value = isStored ? await this.#sources.secrets.valueOf(name, origin) : origin;
    const key = `${name}=${value}`;
    if (!this.#learnt.has(key)) this.credentials.add({ [name]: value }, () => isStored);
    this.#learnt.add(key);
    return value;
  }

  #originOf(name: string): Origin {
    const { withheld, secrets } = this.#sources;
    return withheld?.includes(name) ? undefined : secrets.find(name) ?? Deno.env.get(name);
  }
}

function isSame(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}
