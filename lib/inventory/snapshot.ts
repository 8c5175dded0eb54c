import type { StoredEntry } from "../catalog/stored.ts";
import type { Entry } from "../catalog/entry.ts";
import { attempt, Failure } from "../errors/failure.ts";
import { type Claim, declaredClaims, uncovered } from "../permissions/claims.ts";
import { ProtectedPaths } from "../permissions/protected.ts";
import {
  changedCallees,
  type CodeBinding,
  type CodeDigests,
  codeDigests,
  isSameCode,
} from "./binding.ts";
import { findCallees } from "./callees.ts";
import { installClaims, sourceClaims, watchedFiles } from "./entry_claims.ts";
import {
  type Approval,
  findRevision,
  NEW_RECORD,
  nextRevisionNumber,
  recordedTrust,
  type ToolRecord,
} from "./ledger.ts";
import type { ToolStatus, TrustSettings } from "./status.ts";
import type { Contents } from "./store.ts";

/** The catalog and the ledger at one moment. It works out a tool's status when first asked. */
export class Snapshot {
  readonly contents: Contents;
  readonly #settings: TrustSettings;
  readonly #completed: ReadonlyMap<string, Entry>;
  readonly #protectedPaths: ProtectedPaths;
  readonly #statuses = new Map<string, ToolStatus>();

  /** `completed` has the entries that were completed in memory, by the digest of the stored ones. */
  constructor(contents: Contents, settings: TrustSettings, completed: ReadonlyMap<string, Entry>) {
    this.contents = contents;
    this.#settings = settings;
    this.#completed = completed;
    this.#protectedPaths = this.protect(() => this.watched().flatMap(([, files]) => files));
  }

  /** The protected paths, supposing that these are the watched files. */
  protect(watched: () => string[]): ProtectedPaths {
    const interpreters = Object.values(this.#settings.interpreters).flatMap((path) => path || []);
    return new ProtectedPaths(this.#settings.project, { watched, interpreters });
  }

  record(name: string): ToolRecord {
    return this.contents.records.get(name) ?? NEW_RECORD;
  }

  status(name: string): ToolStatus | undefined {
    const stored = this.contents.entries.get(name);
    return stored && this.#statusOf(stored);
  }

  all(): ToolStatus[] {
    return [...this.contents.entries.values()].map((stored) => this.#statusOf(stored));
  }

  /** The name of each trusted tool that follows files, with those files. */
  watched(): [string, string[]][] {
    return [...this.contents.entries.values()].flatMap((stored) => {
      const entry = stored.entry?.watch && this.#trustOf(stored) !== "none" && this.#entry(stored);
      return entry ? [[stored.name, watchedFiles(entry, this.#settings.project)]] : [];
    });
  }

  /**
   * The tools that `entry` may call. One that is not trusted cannot run, so it is left out unless
   * `untrusted` is set. Once it is trusted, its claims make its callers ask again.
   */
  callees(entry: Entry, { untrusted = false }: { untrusted?: boolean } = {}): Entry[] {
    return findCallees(entry, (name) => {
      const stored = this.contents.entries.get(name);
      if (stored && (untrusted || this.#trustOf(stored) !== "none")) return this.#entry(stored);
    });
  }

  /** All that an entry asks for. Throws if any of it can never be granted. */
  claims(entry: Entry, callees: Entry[] = this.callees(entry)): Claim[] {
    const { project } = this.#settings;
    const declared = ({ permissions = {} }: Entry): Claim[] =>
      declaredClaims(permissions, project, this.#protectedPaths);
    const indirect = callees.flatMap((callee) => {
      const claims = attempt(() => declared(callee));
      return claims instanceof Failure ? [] : claims.map((own) => ({ ...own, via: callee.name }));
    });
    return [
      ...declared(entry),
      ...installClaims(entry),
      ...sourceClaims(entry, project),
      ...indirect,
    ];
  }

  /** The digests of the code of `entry`, which is either a stored tool's entry or a draft. */
  code(entry: Entry): CodeDigests {
    const stored = this.contents.entries.get(entry.name);
    return codeDigests(entry, stored && this.#entry(stored) === entry ? stored.entry : entry);
  }

  calleeCode(callees: Entry[]): CodeBinding["callees"] {
    return callees.map((callee) => [callee.name, this.code(callee)]);
  }

  /** The tools, `entry` included, whose code is not the code to which its approval is bound. */
  changedSinceApproval(entry: Entry): string[] {
    const approved = this.record(entry.name).approval?.code;
    if (!approved) return [];
    return [
      ...isSameCode(approved.own, this.code(entry)) ? [] : [entry.name],
      ...changedCallees(approved.callees, this.calleeCode(this.callees(entry))),
    ];
  }

  /** The user's approval, if it holds for `entry`. Only an entry with recorded trust has one. */
  approval(entry: Entry, trust: ToolStatus["trust"]): Approval | undefined {
    const holds = trust === "recorded" && this.contents.entries.has(entry.name) &&
      this.changedSinceApproval(entry).length === 0;
    return holds ? this.record(entry.name).approval : undefined;
  }

  /** What the flags and the user's approval grant to `entry`. */
  granted(entry: Entry, trust: ToolStatus["trust"]): Claim[] {
    return [...this.#settings.standing, ...this.approval(entry, trust)?.claims ?? []];
  }

  #entry(stored: StoredEntry): Entry | undefined {
    return this.#completed.get(stored.digest) ?? stored.entry;
  }

  #trustOf({ name, digest }: StoredEntry): ToolStatus["trust"] {
    if (recordedTrust(this.record(name), digest)) return "recorded";
    return this.#settings.trustCatalog ? "flag" : "none";
  }

  #statusOf(stored: StoredEntry): ToolStatus {
    return this.#statuses.getOrInsertComputed(stored.name, () => this.#evaluate(stored));
  }

  #evaluate(stored: StoredEntry): ToolStatus {
    const { name, digest } = stored;
    const record = this.record(name);
    const recorded = findRevision(record, digest);
    const revision = recorded?.revision ?? nextRevisionNumber(record);
    const identity = { name, digest, record, revision, trust: this.#trustOf(stored) };
    if (!stored.entry) return { ...identity, state: "invalid", problem: stored.problem };

    const entry = this.#completed.get(digest) ?? stored.entry;
    const claims = attempt(() => this.claims(entry));
    if (claims instanceof Failure) {
      return { ...identity, state: "invalid", problem: claims.message, entry };
    }
    if (recorded?.unread && entry.source === undefined) {
      claims.push({ kind: "source", value: recorded.unread });
    }
    const checked = recorded?.checked === true || entry !== stored.entry;
    const missing = uncovered(claims, this.granted(entry, identity.trust));
    return identity.trust !== "none" && missing.length === 0
      ? { ...identity, state: "ready", entry, checked, claims }
      : { ...identity, state: "pending", entry, checked, claims, missing };
  }
}
