import { entryDigest } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { bindsCode, type Claim, codeDigest, uncovered } from "../permissions/claims.ts";
import { type Approval, markOf, revoked } from "../permissions/ledger.ts";
import { refuseNested } from "../permissions/nested.ts";
import { claimsInWords, termInWords } from "../permissions/plain_words.ts";
import { flagsFor } from "../permissions/standing.ts";
import { checkFor, remedyFor } from "./advice.ts";
import { storeCompleted } from "./complete.ts";
import type { Core } from "./core.ts";
import type { Context, ExampleReport, Request } from "./kiln.ts";
import { checkDeclarations, inspected, withFile } from "./prepare.ts";
import { checkUnwritable, save, tryOut } from "./save.ts";
import type { Held } from "./snapshot.ts";

/** What a request showed. A front cannot alter it, and can use it once. */
const shown = new WeakMap<Request, { held: Held; entry: Entry | Failure }>();

export async function requestFor(core: Core, name: string): Promise<Request | undefined> {
  const { project, inventory, options } = core;
  inventory.recheck(name);
  const found = inventory.held(name);
  if (found.state === "ready") return undefined;
  if (found.state === "invalid") throw new Failure(remedyFor(core, found));
  const held = options.actor === "user" ? lookingAhead(core, found) : found;
  const stored = held.entry!;
  const { known, account } = held;
  checkFor(
    core,
    known,
    () => refuseNested(uncovered(held.missing, account.approval?.claims ?? [])),
  );
  const fromFile = held.claims.some(({ kind }) => kind === "source");
  // The file is read now, so that the yes is for this text. Its faults are told after the yes.
  const entry = !fromFile ? stored : await withFile(core, stored, "all").catch((error) => {
    if (error instanceof Failure && options.actor === "agent") return error;
    throw error;
  });
  const imports = fromFile && !(entry instanceof Failure) ? Object.keys(entry.files ?? {}) : [];
  const could = [
    ...claimsInWords(held.claims, project),
    ...claimsInWords(
      imports.map((path) => ({ kind: "source", value: `${project.root}/${path}` })),
      project,
    ),
    ...(stored.permissions?.tools ?? []).map((tool) => `call the tool "${tool}"`),
  ];
  const lastKnown = known ? undefined : account.marks.findLast((mark) => mark.trust);
  const showCode = !known || bindsCode(held.claims);
  // What is shown must be what the yes is for, and the catalog's copy of a file may differ from it.
  const unread = { ...stored, source: undefined, files: undefined };
  const request: Request = {
    name,
    summary: [
      ...(known ? [] : ["This entry was cloned, imported or edited by hand. Read its code."]),
      could.length > 0
        ? `If you approve, "${name}" could:`
        : `If you approve, "${name}" could run, with no access to your files, network or secrets.`,
      ...[...new Set(could)].map((line) => `- ${line}`),
      termInWords(held.claims, stored.watch ?? false),
    ],
    entry: entry instanceof Failure || !(showCode || options.actor === "user") ? unread : entry,
    before: lastKnown && core.history.entry(lastKnown.digest!),
    showCode,
    foreign: !known,
  };
  shown.set(request, { held, entry });
  return request;
}

/** The user may see untrusted entries, so one yes covers a tool and those that came with it. */
function lookingAhead({ inventory }: Core, held: Held): Held {
  const through = inventory.now().claimsOf(held.entry!, { ahead: true }).filter(({ via }) => via);
  return { ...held, claims: [...held.claims.filter(({ via }) => !via), ...through] };
}

export async function approve(
  core: Core,
  request: Request,
  context: Context,
): Promise<ExampleReport[]> {
  const { name } = request;
  const { held, entry: read } = shown.get(request) ?? {};
  shown.delete(request);
  const changed = new Failure(`"${name}" changed after the user was asked, so it is not approved.`);
  const snapshot = core.inventory.recheck(name);
  const now = snapshot.held(name);
  if (!held || !read || now?.digest !== held.digest) throw changed;
  const seen = new Set(held.claims.map((claim) => JSON.stringify(claim)));
  if (now.state === "invalid" || now.claims.some((claim) => !seen.has(JSON.stringify(claim)))) {
    throw changed;
  }
  if (now.account.revocations !== held.account.revocations) throw changed;
  let reports: ExampleReport[] | undefined;
  try {
    if (read instanceof Failure) throw read;
    await checkDeclarations(read);
    checkUnwritable(core, snapshot, read);
    const entry = held.checked && read === held.entry ? read : await inspected(core, read);
    const store = (entry: Entry): Promise<boolean> =>
      storeCompleted(core, held, { entry, approval: approvalOf(entry, held.claims) });
    reports = await tryOut(core, entry, { claims: held.claims, context, store });
  } catch (error) {
    if (!(error instanceof Failure) || context.signal?.aborted) throw error;
    throw new Failure(`${error.message}\n${await fallBack(core, held)}`, { cause: error });
  }
  if (!reports) throw changed;
  core.log.change("approved", name, flagsFor(held.claims, core.project).join(" ") || "its code");
  return reports;
}

function approvalOf(entry: Entry, asked: Claim[]): Approval {
  // A copied file is read once. Leave to read it again would outlive the text that the user saw.
  const claims = asked.flatMap(({ kind, value, via }): Claim[] =>
    kind !== "source" ? [{ kind, value, via }] : entry.watch ? [{ kind, value, imports: true }] : []
  );
  return { claims, code: bindsCode(claims) ? codeDigest(entry) : undefined };
}

/** A change that fails the checks that waited for approval gives way to the last one that passed. */
async function fallBack(core: Core, held: Held): Promise<string> {
  const { account, name } = held;
  const good = account.marks.findLast((mark) => mark.checked || !mark.digest);
  const ours = markOf(account, held.digest)?.trust === "written" && !core.options.readOnly;
  if (ours && !held.checked && good?.digest && good.trust) {
    const entry = core.history.entry(good.digest);
    const saving = {
      draft: { entry, known: true },
      action: "restored",
      over: held,
      context: {},
    } as const;
    const done = entryDigest(entry) !== held.digest && await save(core, saving).catch(() => false);
    if (done) return `"${name}" is back as it was at revision ${good.revision}.`;
  }
  return `"${name}" was not approved, and is still pending.`;
}

/** Puts a pending tool to the user, if there is a way to. Nothing means that it is still pending. */
export async function askFor(
  core: Core,
  name: string,
  context: Context,
): Promise<ExampleReport[] | undefined> {
  if (!context.ask) return undefined;
  const request = await requestFor(core, name);
  if (!request) return [];
  if (await context.ask(request)) return await approve(core, request, context);
  core.log.change("declined", name);
}

export async function revoke(core: Core, name: string): Promise<boolean> {
  for (;;) {
    const snapshot = core.inventory.now();
    const { approval, marks } = snapshot.account(name);
    if (!approval && !marks.some(({ trust }) => trust === "approved")) {
      core.inventory.held(name);
      return false;
    }
    const expected = snapshot.stored.get(name)?.digest;
    if (await core.inventory.commit([{ name, expected, account: revoked }])) break;
  }
  core.log.change("revoked", name);
  return true;
}
