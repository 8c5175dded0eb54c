import type { Entry } from "../catalog/entry.ts";
import type { Claim } from "../permissions/claims.ts";
import type { Project } from "../project/project.ts";
import type { ToolRecord } from "./ledger.ts";

/** The settings that decide which tools may run, and who may see them. */
export interface TrustSettings {
  project: Project;
  /** The user, at the command line, may read any entry. An agent may read only trusted ones. */
  actor: "agent" | "user";
  /** The claims that the `--allow-*` flags grant to every tool. */
  standing: Claim[];
  trustCatalog: boolean;
  readOnly: boolean;
  noPersist: boolean;
  /** The interpreters that the user named, by language. */
  interpreters: Record<string, string | undefined>;
}

interface Identity {
  name: string;
  /** The digest of the entry as the catalog has it. */
  digest: string;
  /** It comes from the personal catalog, and is offered beside a project's own tools. */
  personal: boolean;
  record: ToolRecord;
  revision: number;
  /**
   * `recorded`: the ledger says that toolkiln wrote this entry or the user approved it. `flag`: only
   * `--trust-catalog` speaks for it. `none`: it was cloned, imported or edited by hand.
   */
  trust: "recorded" | "flag" | "none";
}

interface Valid extends Identity {
  entry: Entry;
  /** The entry passed every check, and lacks nothing that it needs to run. */
  checked: boolean;
  /** All that it asks for, for itself and through its callees. */
  claims: Claim[];
}

export interface InvalidTool extends Identity {
  state: "invalid";
  problem: string;
  /** An entry that parses is still invalid if one of its scopes can never be granted. */
  entry?: Entry;
}

export interface PendingTool extends Valid {
  state: "pending";
  /** The claims that nothing grants. There may be none if the entry is not trusted. */
  missing: Claim[];
}

export interface ReadyTool extends Valid {
  state: "ready";
}

/** An entry of the catalog, together with what this machine knows about it. */
export type ToolStatus = InvalidTool | PendingTool | ReadyTool;

/** Whether the actor may see an entry's own words, which an agent would read as instructions. */
export function maySee(trust: Identity["trust"], { actor }: TrustSettings): boolean {
  return trust !== "none" || actor === "user";
}
