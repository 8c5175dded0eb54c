import { UsageFailure } from "../errors/failure.ts";
import type { BlobStore } from "./blob_store.ts";

/** A map that is stored as one JSON text, and is parsed again only when that text changes. */
export class Table<Row> {
  readonly #blobs: BlobStore;
  readonly #name: string;
  readonly #version: number;
  #fingerprint?: string;
  #text?: string;
  #rows: ReadonlyMap<string, Row> = new Map();

  /** It writes `version` and also reads earlier ones, whose rows the caller must migrate. */
  constructor(blobs: BlobStore, name: string, version = 1) {
    this.#version = version;
    this.#blobs = blobs;
    this.#name = name;
  }

  get location(): string {
    return this.#blobs.locate(this.#name);
  }

  /** Returns the same map object until the stored text changes. */
  read(): ReadonlyMap<string, Row> {
    const fingerprint = this.#blobs.fingerprint(this.#name);
    if (fingerprint !== this.#fingerprint) {
      const text = this.#blobs.read(this.#name);
      if (text !== this.#text) this.#rows = text === undefined ? new Map() : this.#parse(text);
      [this.#fingerprint, this.#text] = [fingerprint, text];
    }
    return this.#rows;
  }

  /** Replaces all rows. The caller must hold the project's lock. */
  async write(rows: ReadonlyMap<string, Row>): Promise<void> {
    const text = JSON.stringify({ version: this.#version, rows: [...rows] });
    await this.#blobs.write(this.#name, text);
    [this.#fingerprint, this.#text, this.#rows] = [undefined, text, rows];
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
    if (typeof version === "number" && version <= this.#version) return rows;
    throw new UsageFailure(
      `${this.location} has format version ${version}, and this toolkiln reads ${this.#version}. ` +
        `Upgrade toolkiln.`,
    );
  }
}
