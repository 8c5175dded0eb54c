import { Failure } from "../errors/failure.ts";
import { nextRevision, revisionsOf, trustOf } from "../permissions/ledger.ts";
import { canonicalJson } from "../json/digest.ts";
import type { JsonObject } from "../json/exact.ts";
import { remedyFor } from "./advice.ts";
import { askFor } from "./approvals.ts";
import type { Core } from "./core.ts";
import { type Draft, draftOfAdd, draftOfEdit } from "./drafts.ts";
import type { Change, Context } from "./kiln.ts";
import { revisionAt } from "./revisions.ts";
import { save, type Saved } from "./save.ts";
import type { Held } from "./snapshot.ts";

export async function add(core: Core, input: JsonObject, context: Context): Promise<Change> {
  const draft = draftOfAdd(input);
  const { name } = draft.entry;
  return await change(core, { name, status: "added", context }, (held) => {
    if (!held) return draft;
    throw new Failure(
      `A tool named "${name}" already exists. Change it with edit_tool, or choose another name.`,
    );
  });
}

export async function edit(core: Core, input: JsonObject, context: Context): Promise<Change> {
  const { name } = input;
  if (typeof name !== "string") throw new Failure(`Send the "name" of the tool to edit.`);
  const draftOf = (held?: Held): Draft => draftOfEdit(input, held ?? core.inventory.held(name));
  return await change(core, { name, status: "edited", context }, draftOf);
}

export function restore(
  core: Core,
  name: string,
  { revision, ...context }: Context & { revision?: number },
): Promise<Change> {
  return change(core, { name, status: "restored", context }, (held) => {
    const account = core.inventory.now().account(name);
    const earlier = revisionsOf(account).findLast((mark) =>
      mark.digest && (!held || mark.revision < held.revision)
    );
    if (revision === undefined && !earlier) {
      core.inventory.held(name);
      throw new Failure(`"${name}" has no earlier revision to restore.`);
    }
    const { entry, digest } = revisionAt(core, name, revision ?? earlier!.revision);
    const code = (of?: typeof entry): string => canonicalJson([of?.source, of?.files]);
    // The watched file would at once replace the code that was asked for.
    const unlink = entry.watch && held && code(entry) !== code(held.entry);
    const known = trustOf(account, digest) !== undefined;
    return { entry: unlink ? { ...entry, watch: undefined } : entry, known };
  });
}

export async function remove(core: Core, name: string): Promise<void> {
  requireWritable(core);
  while (!await removeAsIs(core, core.inventory.held(name)));
}

async function removeAsIs(core: Core, { name, digest }: Held): Promise<boolean> {
  const done = await core.inventory.commit([{
    name,
    expected: digest,
    entry: null,
    account: (before) => ({
      marks: [...before.marks, {
        revision: nextRevision(before),
        action: "removed",
        at: Date.now(),
      }],
      revocations: before.revocations,
    }),
  }]);
  if (done) core.log.change("removed", name);
  return done !== undefined;
}

export function requireWritable(core: Core): void {
  if (core.options.readOnly) throw new Failure("The catalog cannot be changed under --read-only.");
}

/** Drafts again whenever another change to the same tool lands first. */
async function change(
  core: Core,
  { name, status, context }: { name: string; status: Change["status"]; context: Context },
  draftOf: (held?: Held) => Draft,
): Promise<Change> {
  requireWritable(core);
  let saved: Saved | undefined;
  while (!saved) {
    const over = core.inventory.now().held(name);
    saved = await save(core, { draft: draftOf(over), action: status, over, context });
  }
  let { held, examples } = saved;
  if (held.state === "pending") {
    const reports = await askFor(core, name, context).catch(async (error) => {
      // The checks that waited for the user's yes failed, which refuses the add after all.
      const refused = status === "added" && error instanceof Failure &&
        error.cause instanceof Failure;
      throw refused && await removeAsIs(core, held).catch(() => false) ? error.cause : error;
    });
    if (reports) [held, examples] = [core.inventory.held(name), reports];
  }
  const { state, revision, entry, trusted } = held;
  const reply: Change = { name, status, state, revision };
  if (trusted && entry?.inferred_schema) reply.input_schema = entry.input_schema;
  if (examples.length > 0) reply.examples = examples;
  if (state !== "ready") {
    const waiting = trusted && entry?.examples?.length
      ? "\nIts examples run once it is approved."
      : "";
    reply.approval = remedyFor(core, held) + waiting;
  }
  return reply;
}
