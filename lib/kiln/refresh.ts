import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { codeDigest, watchedFiles } from "../permissions/claims.ts";
import { fingerprintOf } from "../files/fingerprint.ts";
import { storeCompleted } from "./complete.ts";
import type { Core } from "./core.ts";
import type { Context } from "./kiln.ts";
import { checkDeclarations, inspected, withFile, withPins } from "./prepare.ts";
import type { Held } from "./snapshot.ts";

/** Whether a ready tool must be completed, or its watched files read, before it runs. */
export function isStale(core: Core, held: Held): boolean {
  if (!held.checked) return true;
  return held.entry!.watch === true && core.saves.get(held.name)?.stamp !== stampFor(core, held);
}

/** Brings a stale tool up to date. Callers that come meanwhile wait for the same work. */
export function refresh(core: Core, held: Held, { onProgress }: Context): Promise<void> {
  let work = core.completing.get(held.name);
  if (!work) {
    const step = held.checked ? reload(core, held) : complete(core, held, { onProgress });
    work = step.finally(() => core.completing.delete(held.name));
    core.completing.set(held.name, work);
  }
  return work;
}

function stampFor(core: Core, { digest, entry }: Held): string {
  return [digest, ...watchedFiles(entry!, core.project).map(fingerprintOf)].join();
}

/** For an entry that was written by hand, or saved before flags came to cover it. */
async function complete(core: Core, held: Held, context: Context): Promise<void> {
  let entry = held.entry!;
  await checkDeclarations(entry);
  if (entry.source === undefined) entry = await read(core, held);
  entry = await withPins(core, await inspected(core, entry), context);
  await storeCompleted(core, held, { entry });
}

/** A save that fails a check leaves the last good revision running. */
async function reload(core: Core, held: Held): Promise<void> {
  const { name, known } = held;
  const stamp = stampFor(core, held);
  let problem: string | undefined;
  try {
    const entry = await read(core, held);
    if (codeDigest(entry) !== codeDigest(held.entry!)) {
      const arrival = { replaces: held.entry };
      if (known && !core.options.readOnly) {
        const { save } = await import("./save.ts");
        const draft = { entry, known, arrival };
        await save(core, { draft, action: "reloaded", over: held, context: {} });
      } else {
        core.inventory.complete(held.digest, await inspected(core, entry, arrival));
        core.runnables.drop(name);
      }
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    problem = `The last save of ${held.entry!.source_path} was not taken, so revision ` +
      `${held.revision} still runs. ${error.message}`;
    core.log.change("reload failed", name, held.entry!.source_path);
  }
  const before = core.saves.get(name)?.problem;
  core.saves.set(name, { stamp, problem });
  if (problem !== before) core.inventory.renew();
}

function read(core: Core, { entry, known }: Held): Promise<Entry> {
  return withFile(core, entry!, core.inventory.now().granted(entry!, known));
}
