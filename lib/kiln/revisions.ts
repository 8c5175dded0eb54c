import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { markOf, revisionsOf, trustOf } from "../permissions/ledger.ts";
import { remedyFor } from "./advice.ts";
import type { Core } from "./core.ts";
import type { Revision } from "./kiln.ts";

export function historyOf(core: Core, name: string): Revision[] {
  const snapshot = core.inventory.now();
  const account = snapshot.account(name);
  const held = account.marks.length > 0 ? snapshot.held(name) : core.inventory.held(name);
  const marks = revisionsOf(account);
  if (held && !markOf(account, held.digest)) {
    const at = Deno.statSync(core.project.catalog).mtime?.getTime() ?? 0;
    marks.push({ revision: held.revision, action: "external", at });
  }
  return marks.map(({ revision, action, at }) => ({
    revision,
    action,
    at: new Date(at).toISOString(),
  }));
}

export function revisionAt(
  core: Core,
  name: string,
  revision: number,
): { entry: Entry; digest: string } {
  const snapshot = core.inventory.now();
  const held = snapshot.held(name);
  if (held?.entry && held.revision === revision) return { entry: held.entry, digest: held.digest };
  const mark = snapshot.account(name).marks.findLast((mark) => mark.revision === revision);
  if (mark?.digest) return { entry: core.history.entry(mark.digest), digest: mark.digest };
  const last = historyOf(core, name).length;
  throw new Failure(
    mark
      ? `Revision ${revision} of "${name}" is its removal. Choose an earlier one.`
      : `"${name}" has no revision ${revision}. Its revisions are 1 to ${last}.`,
  );
}

/** A revision, by default the present one, if whoever asks may see it. */
export function view(
  core: Core,
  name: string,
  wanted?: number,
): { entry: Entry; revision: number } {
  const { inventory, options } = core;
  const held = wanted === undefined ? inventory.held(name) : inventory.now().held(name);
  const revision = wanted ?? held!.revision;
  const present = held?.revision === revision ? held : undefined;
  if (present && !present.entry) throw new Failure(remedyFor(core, present));
  const { entry, digest } = revisionAt(core, name, revision);
  const trusted = options.trustCatalog || trustOf(inventory.now().account(name), digest);
  if (options.actor === "user" || (trusted && entry.source !== undefined)) {
    return { entry, revision };
  }
  if (present && present.state !== "ready") throw new Failure(remedyFor(core, present));
  throw new Failure(
    trusted
      ? `The file ${entry.source_path} has not been read for revision ${revision} of "${name}".`
      : `Revision ${revision} of "${name}" was not written by toolkiln here, and the user has not ` +
        `approved it, so it is not shown.`,
  );
}
