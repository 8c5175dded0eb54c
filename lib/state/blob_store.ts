import { dirname, join } from "node:path";
import { messageOf, UsageFailure } from "../errors/failure.ts";
import { writeAtomic } from "../files/atomic_write.ts";
import { makePrivateFolder } from "./folder.ts";
import { fingerprintOf } from "../files/fingerprint.ts";

/** Named texts: files in a private folder, or memory under `--no-persist`. */
export interface BlobStore {
  /** For messages. */
  locate(name: string): string;
  /** Differs whenever the text may have changed. */
  fingerprint(name: string): string;
  read(name: string): string | undefined;
  write(name: string, text: string): Promise<void>;
  remove(name: string): void;
}

export function diskBlobStore(folder: string): BlobStore {
  return {
    locate: (name) => join(folder, name),
    fingerprint: (name) => fingerprintOf(`${folder}/${name}`),
    read(name) {
      try {
        return Deno.readTextFileSync(join(folder, name));
      } catch (error) {
        if (error instanceof Deno.errors.NotFound) return undefined;
        throw new UsageFailure(`The state folder cannot be read: ${messageOf(error)}`);
      }
    },
    async write(name, text) {
      makePrivateFolder(dirname(join(folder, name)));
      // One draft for the whole blobs, so that any write clears what a killed one left.
      await writeAtomic(join(folder, name), text, { draft: join(folder, ".draft") });
    },
    remove: (name) => Deno.removeSync(join(folder, name)),
  };
}

export function memoryBlobStore(): BlobStore {
  const texts = new Map<string, string>();
  let writes = 0;
  return {
    locate: (name) => name,
    fingerprint: () => String(writes),
    read: (name) => texts.get(name),
    write(name, text) {
      texts.set(name, text);
      writes++;
      return Promise.resolve();
    },
    remove(name) {
      texts.delete(name);
      writes++;
    },
  };
}
