import { rmSync } from "node:fs";
import { join } from "node:path";
import { skipsUnless } from "../../support/runtimes.ts";

const BYTES = 24 * 1024 * 1024;
const PAGE = 4096;

function succeeds(command, ...args) {
  try {
    return new Deno.Command(command, { args }).outputSync().success;
  } catch {
    return false;
  }
}

/** Covers a scratch folder with a small, empty tmpfs. Gives nothing where that is not allowed. */
export function smallDisk(folder) {
  if (!succeeds("mount", "-t", "tmpfs", "-o", `size=${BYTES},mode=700`, "tmpfs", folder)) return;
  const filler = join(folder, "filler");
  return {
    /** Takes all the room but for a few pages. */
    fill(pages) {
      try {
        Deno.writeFileSync(filler, new Uint8Array(BYTES));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
      Deno.truncateSync(filler, Math.max(0, Deno.statSync(filler).size - pages * PAGE));
    },
    free: () => rmSync(filler, { force: true }),
    [Symbol.dispose]: () => succeeds("umount", "--lazy", folder),
  };
}

/** Whether a test that fills a disk must be skipped. In CI that is a failure. */
export function lacksSmallDisk() {
  const folder = Deno.makeTempDirSync({ prefix: "toolkiln-test-" });
  const disk = smallDisk(folder);
  disk?.[Symbol.dispose]();
  Deno.removeSync(folder);
  return skipsUnless(disk, "the right to mount a tmpfs");
}
