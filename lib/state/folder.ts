import { messageOf, UsageFailure } from "../errors/failure.ts";

const STICKY = 0o1000;
const ADVICE = "Set TOOLKILN_HOME to a folder of your own that only toolkiln uses.";

/** Creates the folder and its parents if necessary, and closes it to everyone but its owner. */
export function makePrivateFolder(path: string): void {
  try {
    Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
    if (Deno.build.os === "windows") return;
    const { uid, mode } = Deno.statSync(path);
    if (uid !== Deno.uid()) throw new Error(`it belongs to user ${uid}`);
    if (mode! & STICKY) throw new Error("it is shared between users");
    if (mode! & 0o077) Deno.chmodSync(path, 0o700);
  } catch (error) {
    throw new UsageFailure(`Cannot keep private files in ${path}: ${messageOf(error)}. ${ADVICE}`);
  }
}
