const MAX_NOTICES = 10;

/** What the proxy has to say about a call. It goes to the call's logs, and not to the tool. */
export class Notices {
  readonly #open = new Set<{ text: string }>();

  /** Returns a function that withdraws the notice. */
  add(text: string): () => void {
    const notice = { text };
    if (this.#open.size < MAX_NOTICES) this.#open.add(notice);
    return () => void this.#open.delete(notice);
  }

  /** Adds to the logs of a call, which begins now, the notices that stand when it ends. */
  async appendTo<Outcome extends { logs: string }>(call: Promise<Outcome>): Promise<Outcome> {
    this.#open.clear();
    const outcome = await call;
    if (this.#open.size === 0) return outcome;
    const texts = new Set(this.#open.values().map(({ text }) => text));
    return {
      ...outcome,
      logs: `${[outcome.logs.trimEnd(), ...texts].filter(Boolean).join("\n")}\n`,
    };
  }
}
