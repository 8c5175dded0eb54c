import { Failure } from "../errors/failure.ts";
import { parseExact, stringifyExact } from "../json/exact.ts";
import type { BlobStore } from "../state/blob_store.ts";
import type { Entry } from "../catalog/entry.ts";

/** Every entry that a catalog has held, by its digest. */
export class History {
  readonly #blobs: BlobStore;

  constructor(blobs: BlobStore) {
    this.#blobs = blobs;
  }

  keep(digest: string, entry: Entry): Promise<void> {
    return this.#blobs.write(fileOf(digest), stringifyExact(entry));
  }

  entry(digest: string): Entry {
    const text = this.#blobs.read(fileOf(digest));
    if (text !== undefined) return parseExact(text) as unknown as Entry;
    throw new Failure(`That revision is gone: ${this.#blobs.locate(fileOf(digest))} was deleted.`);
  }
}

/** The files are spread over subfolders, so that a long history does not slow a write. */
function fileOf(digest: string): string {
  return `history/${digest.slice(0, 2)}/${digest.slice(2)}.json`;
}
