import type { Runtimes } from "../../calls/runtimes.ts";
import type { Entry } from "../../catalog/entry.ts";
import { Failure } from "../../errors/failure.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import type { PendingTool } from "../../inventory/status.ts";
import { bindsCode, type Claim, ownClaims, uncovered } from "../../permissions/claims.ts";
import {
  type AccessSummary,
  describeClaims,
  suggestBindings,
  summarizeClaims,
} from "../../permissions/wording.ts";
import { absolutePath } from "../../project/paths.ts";
import type { Consent } from "../commit.ts";
import { ANY_SOURCE, readSourceFiles } from "../source/read.ts";

/** What the user is asked to agree to. It holds only for the entry as it was when this was made. */
export interface ApprovalRequest {
  name: string;
  /** All that the tool could do, by kind and gravest first. It is the least that a prompt shows. */
  access: AccessSummary[];
  /** The same in whole sentences, one fact a line, and then how long the approval lasts. */
  summary: string[];
  /** How the user could make the request a safer one. */
  suggestions?: string[];
  entry: Entry;
  /** The entry as it was last trusted, if it has changed outside toolkiln since. */
  before?: Entry;
  /** The approval will hold only for this code, and for that of `callees`. */
  boundToCode: boolean;
  /** The entry is foreign or the approval is bound to code, so a prompt must show the code. */
  showCode: boolean;
  /** The tools to which it could hand a secret, if the approval is bound to their code too. */
  callees: Entry[];
  /** It came from outside toolkiln, so a prompt must show its other fields as well. */
  foreign: boolean;
  /** It is a personal tool, whose approval can hold in other projects too. */
  personal?: boolean;
  /** The user may be offered to approve the same scopes for every tool of the project. */
  offersAlways: boolean;
}

const PERSONAL =
  "It is a personal tool. Unless it reaches into this project, the approval holds in " +
  "all of your projects.";

/** A request, together with what a yes to it would mean. */
export interface Proposal {
  request: ApprovalRequest;
  tool: PendingTool;
  /**
   * The entry with its source file read, or why that failed. The agent hears why only after a yes.
   */
  entry: Entry | Failure;
  consent: Consent;
  /** A revocation after the user was asked overrules their yes. */
  revocations: number;
}

export async function propose(
  tool: PendingTool,
  { inventory, runtimes }: { inventory: Inventory; runtimes: Runtimes },
): Promise<Proposal> {
  const { settings } = inventory;
  const { project, actor } = settings;
  const { name, record, trust } = tool;
  const snapshot = inventory.snapshot();
  // The user may see untrusted entries, so one yes covers a tool and the callees that came with it.
  const callees = snapshot.callees(tool.entry, { untrusted: actor === "user" });
  const indirect = snapshot.claims(tool.entry, callees).filter(({ via }) => via);
  const claims = [...ownClaims(tool.claims), ...indirect];

  // A source file is read now, so that the yes is for this text and not for the catalog's copy.
  const readsFile = claims.some(({ kind }) => kind === "source");
  const entry = !readsFile
    ? tool.entry
    : await readSourceFiles(tool.entry, ANY_SOURCE, { project, runtimes }).catch((error) => {
      if (error instanceof Failure && actor === "agent") return error;
      throw error;
    });
  // Reading the file may have added packages and data files, and the same yes is for those.
  if (readsFile && !(entry instanceof Failure)) {
    claims.push(...uncovered(snapshot.claims(entry, []), claims));
  }
  const imports = Object.keys(readsFile && !(entry instanceof Failure) && entry.files || {})
    .map((path): Claim => ({ kind: "source", value: absolutePath(`./${path}`, project) }));

  const foreign = trust !== "recorded";
  const bound = bindsCode(claims);
  const showCode = foreign || bound;
  const lastTrusted = foreign ? record.revisions.findLast(({ trust }) => trust)?.digest : undefined;
  const facts = describeClaims([...claims, ...imports], project);
  const suggestions = suggestBindings(claims);
  const request: ApprovalRequest = {
    name,
    access: summarizeClaims([...claims, ...imports], project),
    summary: [
      ...foreign ? ["This entry was cloned, imported or edited by hand. Read its code."] : [],
      facts.length > 0
        ? `If you approve, "${name}" could:`
        : `If you approve, "${name}" could run, with no access to your files, network or secrets.`,
      ...facts.map((fact) => `- ${fact}`),
      ...tool.personal ? [PERSONAL] : [],
      ...suggestions,
      bound ? describeBoundTerm(callees) : describeLastingTerm(tool.entry),
    ],
    suggestions,
    entry: entry instanceof Failure || !(showCode || actor === "user")
      ? { ...tool.entry, source: undefined, files: undefined }
      : entry,
    before: lastTrusted === undefined ? undefined : inventory.entryAt(name, lastTrusted),
    boundToCode: bound,
    showCode,
    callees: bound ? callees : [],
    foreign,
    personal: tool.personal,
    offersAlways: claims.every(({ kind }) => kind !== "env") && !showCode,
  };
  const consent = { claims, callees: bound ? snapshot.calleeCode(callees) : undefined };
  return { request, tool, entry, consent, revocations: snapshot.revocations(name) };
}

function describeBoundTerm(callees: Entry[]): string {
  const theirs = callees.length > 0 ? ", and for those of the tools that it calls" : "";
  return `The approval holds only for this code, schema and packages${theirs}. ` +
    "Any change to them asks again.";
}

function describeLastingTerm({ watch }: Entry): string {
  const saves = watch ? ", and saves of its watched file" : "";
  return `The approval survives edits through toolkiln that ask for nothing more${saves}. ` +
    "Revoking it or removing the tool ends it.";
}
