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
import { findApprovals } from "./approvals.ts";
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
import type { View } from "./stores.ts";

/** The catalog and the ledger at one moment. It works out a tool's status when first asked. */
export class Snapshot {
  readonly contents: View;
  readonly #settings: TrustSettings;
  readonly #completed: ReadonlyMap<string, Entry>;
  readonly protectedPaths: ProtectedPaths;
  readonly #statuses = new Map<string, ToolStatus>();

  /** `completed` has the entries that were completed in memory, by the digest of the stored ones. */
  constructor(contents: View, settings: TrustSettings, completed: ReadonlyMap<string, Entry>) {
    this.contents = contents;
    this.#settings = settings;
    this.#completed = completed;
    this.protectedPaths = this.protect(() => this.watched().flatMap(([, files]) => files));
  }

  /** The protected paths, supposing that these are the watched files. */
  protect(watched: () => string[]): ProtectedPaths {
    const interpreters = Object.values(this.#settings.interpreters).flatMap((path) => path || []);
    return new ProtectedPaths(this.#settings.project, { watched, interpreters });
  }

  record(name: string): ToolRecord {
    return this.contents.records.get(name) ?? NEW_RECORD;
  }

  /** A count that rises whenever the user revokes a tool of this name, in any of the ledgers. */
  revocations(name: string): number {
    const counts = this.contents.ledgers.map((ledger) => ledger.get(name)?.revocations ?? 0);
    return counts.reduce((sum, count) => sum + count);
  }

  /** How far one of a tool's entries, past or present, is trusted. */
  trust({ name, digest }: { name: string; digest: string }): ToolStatus["trust"] {
    if (this.#records(name).some((record) => recordedTrust(record, digest))) return "recorded";
    return this.#settings.trustCatalog ? "flag" : "none";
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
      const entry = stored.entry?.watch && this.trust(stored) !== "none" && this.#entry(stored);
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
      if (stored && (untrusted || this.trust(stored) !== "none")) return this.#entry(stored);
    });
  }

  /**
   * All that an entry asks for. Throws if any of it can never be granted. `personal` says
   * which catalog a draft is for, as that decides whose secrets it gets.
   */
  claims(
    entry: Entry,
    callees: Entry[] = this.callees(entry),
    personal: boolean = this.contents.personal.has(entry.name),
  ): Claim[] {
    const { project } = this.#settings;
    const declared = ({ permissions = {} }: Entry, isPersonal: boolean): Claim[] =>
      declaredClaims(permissions, project, this.protectedPaths).map((claim) => {
        const binding = claim.kind === "env" &&
          this.contents.secrets.of(isPersonal).find(claim.value)?.binding;
        return binding ? { ...claim, binding } : claim;
      });
    const indirect = callees.flatMap((callee) => {
      const claims = attempt(() => declared(callee, this.contents.personal.has(callee.name)));
      return claims instanceof Failure ? [] : claims.map((own) => ({ ...own, via: callee.name }));
    });
    return [
      ...declared(entry, personal),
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

  /** The user's approvals of a tool that could apply in this project, the most specific first. */
  approvals(name: string): Approval[] {
    return findApprovals(this.#records(name), this.#settings.project);
  }

  /** The tools, `entry` included, whose code is not the code to which `approval` is bound. */
  changedSince({ code }: Approval, entry: Entry): string[] {
    if (!code) return [];
    return [
      ...isSameCode(code.own, this.code(entry)) ? [] : [entry.name],
      ...changedCallees(code.callees, this.calleeCode(this.callees(entry))),
    ];
  }

  /**
   * The user's approval, if one holds for `entry`. Only an entry with recorded trust has one.
   * Approvals are never added together, because the user did not see them together.
   */
  approval(entry: Entry, trust: ToolStatus["trust"]): Approval | undefined {
    if (trust !== "recorded" || !this.contents.entries.has(entry.name)) return undefined;
    const holding = this.approvals(entry.name)
      .filter((approval) => this.changedSince(approval, entry).length === 0);
    if (holding.length < 2) return holding[0];
    const asked = uncovered(this.claims(entry), this.standing);
    return holding.find(({ claims }) => uncovered(asked, claims).length === 0) ?? holding[0];
  }

  /** What every tool is granted, by the flags and by the approval for the whole project. */
  get standing(): Claim[] {
    return [...this.#settings.standing, ...this.contents.allowed.claims];
  }

  /** All that is granted to `entry`. */
  granted(entry: Entry, trust: ToolStatus["trust"]): Claim[] {
    return [...this.standing, ...this.approval(entry, trust)?.claims ?? []];
  }

  /** A tool's own record, and then that of the main checkout if this is a linked worktree. */
  #records(name: string): ToolRecord[] {
    const inherited = !this.contents.personal.has(name) && this.contents.inherited.get(name);
    return [this.record(name), ...inherited ? [inherited] : []];
  }

  #entry(stored: StoredEntry): Entry | undefined {
    return this.#completed.get(stored.digest) ?? stored.entry;
  }

  #statusOf(stored: StoredEntry): ToolStatus {
    return this.#statuses.getOrInsertComputed(stored.name, () => this.#evaluate(stored));
  }

  #evaluate(stored: StoredEntry): ToolStatus {
    const { name, digest } = stored;
    const record = this.record(name);
    const revision = findRevision(record, digest)?.revision ?? nextRevisionNumber(record);
    const personal = this.contents.personal.has(name);
    const identity = { name, digest, personal, record, revision, trust: this.trust(stored) };
    if (!stored.entry) return { ...identity, state: "invalid", problem: stored.problem };

    const entry = this.#completed.get(digest) ?? stored.entry;
    const claims = attempt(() => this.claims(entry));
    if (claims instanceof Failure) {
      return { ...identity, state: "invalid", problem: claims.message, entry };
    }
    const recorded = this.#records(name).flatMap((record) => findRevision(record, digest) ?? []);
    const unread = entry.source === undefined && recorded[0]?.unread;
    if (unread) claims.push({ kind: "source", value: unread });
    const checked = recorded.some(({ checked }) => checked) || entry !== stored.entry;
    const missing = uncovered(claims, this.granted(entry, identity.trust));
    return identity.trust !== "none" && missing.length === 0
      ? { ...identity, state: "ready", entry, checked, claims }
      : { ...identity, state: "pending", entry, checked, claims, missing };
  }
}
