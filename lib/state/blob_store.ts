import { dirname, join } from "node:path";
import { messageOf, UsageFailure } from "../errors/failure.ts";
import { writeAtomic } from "../files/atomic_write.ts";
import { makePrivateFolder } from "./folder.ts";
import { fingerprintOfOptional } from "../files/fingerprint.ts";

/** Stores texts by name: as files in a private folder, or in memory under `--no-persist`. */
export interface BlobStore {
  /** Returns the path at which a text is stored, or its name if it is in memory. */
  locate(name: string): string;
  /** Returns a string that changes whenever the text may have changed. */
  fingerprint(name: string): string;
  read(name: string): string | undefined;
  write(name: string, text: string): Promise<void>;
  remove(name: string): void;
}

export function diskBlobStore(folder: string): BlobStore {
  return {
    locate: (name) => join(folder, name),
    fingerprint: (name) => fingerprintOfOptional(`${folder}/${name}`),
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
      // All texts share one temporary file, so any write removes what a killed writer left.
      await writeAtomic(join(folder, name), text, { tempPath: join(folder, ".draft") });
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
