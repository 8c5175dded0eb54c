import { UsageFailure } from "../errors/failure.ts";
import type { BlobStore } from "./blob_store.ts";

const VERSION = 1;

/** Rows by name, kept as one JSON text on a blobs and parsed again only when that changes. */
export class Table<Row> {
  readonly #blobs: BlobStore;
  readonly #name: string;
  #stamp?: string;
  #text?: string;
  #rows: ReadonlyMap<string, Row> = new Map();

  constructor(blobs: BlobStore, name: string) {
    this.#blobs = blobs;
    this.#name = name;
  }

  get location(): string {
    return this.#blobs.locate(this.#name);
  }

  /** The same map is returned until the text changes. */
  read(): ReadonlyMap<string, Row> {
    const stamp = this.#blobs.fingerprint(this.#name);
    if (stamp !== this.#stamp) {
      const text = this.#blobs.read(this.#name);
      if (text !== this.#text) this.#rows = text === undefined ? new Map() : this.#parse(text);
      [this.#stamp, this.#text] = [stamp, text];
    }
    return this.#rows;
  }

  /** The caller holds the project's lock. */
  async write(rows: ReadonlyMap<string, Row>): Promise<void> {
    const text = JSON.stringify({ version: VERSION, rows: [...rows] });
    await this.#blobs.write(this.#name, text);
    [this.#stamp, this.#text, this.#rows] = [undefined, text, rows];
  }

  remove(): void {
    this.#blobs.remove(this.#name);
  }

  #parse(text: string): Map<string, Row> {
    let version: unknown;
    let rows: Map<string, Row>;
    try {
      const stored = JSON.parse(text);
      version = stored.version;
      rows = new Map(stored.rows);
    } catch {
      throw new UsageFailure(
        `${this.location} is damaged. Restore it, or delete it to start afresh.`,
      );
    }
    if (version === VERSION) return rows;
    throw new UsageFailure(
      `${this.location} has format version ${version}, and this toolkiln reads ${VERSION}. ` +
        `Upgrade toolkiln.`,
    );
  }
}
