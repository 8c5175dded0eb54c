import { dirname, resolve } from "node:path";
import { Failure, messageOf } from "../../lib/errors/failure.ts";
import { isWithin } from "../../lib/files/real_path.ts";

/** Writes files that a confined interpreter will load. `files` has their texts, by relative path. */
export function writeCodeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    const file = resolve(folder, path);
    // A path can come from a cloned catalog, and the server writes here unconfined.
    if (!isWithin(resolve(folder), file)) throw new Failure(`"${path}" is outside the project.`);
    try {
      Deno.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      Deno.writeTextFileSync(file, text);
    } catch (error) {
      const message = `Cannot write the tool's file "${path}": ${messageOf(error)}`;
      throw new Failure(message, { code: "unavailable" });
    }
  }
}
