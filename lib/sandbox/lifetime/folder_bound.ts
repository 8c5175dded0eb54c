import { holdsMoreThan } from "../scratch.ts";

const SOONEST_MS = 500;

/** Adds up a folder now and then, and reports when it holds too much. */
export class FolderBound {
  readonly #isOver: () => Promise<boolean>;
  readonly #onExceeded: () => void;
  readonly #restFactor: number;
  #dueAt = performance.now() + SOONEST_MS;
  measuring?: Promise<void>;

  /** After each count it rests for `restFactor` times as long as the count took. */
  constructor(
    folder: string,
    { bytes, restFactor, onExceeded }: { bytes: number; restFactor: number; onExceeded(): void },
  ) {
    this.#isOver = () => holdsMoreThan(folder, bytes);
    this.#restFactor = restFactor;
    this.#onExceeded = onExceeded;
  }

  /** The count runs in the background, because a folder of many files takes long to add up. */
  measureIfDue(): void {
    if (performance.now() > this.#dueAt) this.measuring = this.#measure();
  }

  async #measure(): Promise<void> {
    const began = performance.now();
    this.#dueAt = Infinity;
    if (await this.#isOver()) this.#onExceeded();
    const now = performance.now();
    this.#dueAt = now + Math.max(SOONEST_MS, this.#restFactor * (now - began));
  }
}
