import { UsageFailure } from "../failure.ts";
import type { Shelf } from "./shelf.ts";

const VERSION = 1;

/** Rows by name, kept as one JSON text on a shelf and parsed again only when that changes. */
export class Table<Row> {
  readonly #shelf: Shelf;
  readonly #name: string;
  #stamp?: string;
  #text?: string;
  #rows: ReadonlyMap<string, Row> = new Map();

  constructor(shelf: Shelf, name: string) {
    this.#shelf = shelf;
    this.#name = name;
  }

  get place(): string {
    return this.#shelf.place(this.#name);
  }

  /** The same map is returned until the text changes. */
  read(): ReadonlyMap<string, Row> {
    const stamp = this.#shelf.stamp(this.#name);
    if (stamp !== this.#stamp) {
      const text = this.#shelf.read(this.#name);
      if (text !== this.#text) this.#rows = text === undefined ? new Map() : this.#parse(text);
      [this.#stamp, this.#text] = [stamp, text];
    }
    return this.#rows;
  }

  /** The caller holds the project's lock. */
  async write(rows: ReadonlyMap<string, Row>): Promise<void> {
    const text = JSON.stringify({ version: VERSION, rows: [...rows] });
    await this.#shelf.write(this.#name, text);
    [this.#stamp, this.#text, this.#rows] = [undefined, text, rows];
  }

  remove(): void {
    this.#shelf.remove(this.#name);
  }

  #parse(text: string): Map<string, Row> {
    let version: unknown;
    let rows: Map<string, Row>;
    try {
      const stored = JSON.parse(text);
      version = stored.version;
      rows = new Map(stored.rows);
    } catch {
      throw new UsageFailure(`${this.place} is damaged. Restore it, or delete it to start afresh.`);
    }
    if (version === VERSION) return rows;
    throw new UsageFailure(
      `${this.place} has format version ${version}, and this toolkiln reads ${VERSION}. ` +
        `Upgrade toolkiln.`,
    );
  }
}
