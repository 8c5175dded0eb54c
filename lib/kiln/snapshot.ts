import type { Stored } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import type { Project } from "../project/project.ts";
import { Failure } from "../errors/failure.ts";
import {
  accessClaims,
  type Claim,
  codeDigest,
  setupClaims,
  uncovered,
  watchedFiles,
} from "../permissions/claims.ts";
import { type Account, markOf, NEW_ACCOUNT, nextRevision, trustOf } from "../permissions/ledger.ts";
import { ProtectedPaths } from "../permissions/protected.ts";
import type { State } from "./kiln.ts";

/** A catalog entry together with what this machine knows of it. */
export interface Held {
  name: string;
  /** Of the entry in the catalog. */
  digest: string;
  entry?: Entry;
  /** Why it is invalid. */
  problem?: string;
  account: Account;
  revision: number;
  state: State;
  /** toolkiln wrote this content or the user approved it. */
  known: boolean;
  /** It is known, or `--trust-catalog` was given. */
  trusted: boolean;
  /** It has passed every check and lacks nothing that it needs to run. */
  checked: boolean;
  claims: Claim[];
  missing: Claim[];
}

export interface Ground {
  project: Project;
  standing: Claim[];
  trustCatalog: boolean;
  interpreters: string[];
  /** Entries completed in memory alone, by the digest of what the catalog has. */
  completed: ReadonlyMap<string, Entry>;
}

/** The catalog and the ledger at one moment. It works out a tool's state when first asked. */
export class Snapshot {
  readonly stored: ReadonlyMap<string, Stored>;
  readonly accounts: ReadonlyMap<string, Account>;
  readonly #ground: Ground;
  readonly #guard: ProtectedPaths;
  readonly #held = new Map<string, Held>();

  constructor(ground: Ground, stored: Snapshot["stored"], accounts: Snapshot["accounts"]) {
    this.stored = stored;
    this.accounts = accounts;
    this.#ground = ground;
    this.#guard = this.guard(() => this.watched().flatMap(([, files]) => files));
  }

  guard(watched: () => string[]): ProtectedPaths {
    const { project, interpreters } = this.#ground;
    return new ProtectedPaths(project, { watched, interpreters });
  }

  account(name: string): Account {
    return this.accounts.get(name) ?? NEW_ACCOUNT;
  }

  held(name: string): Held | undefined {
    let held = this.#held.get(name);
    const stored = this.stored.get(name);
    if (!held && stored) this.#held.set(name, held = this.#judge(stored));
    return held;
  }

  all(): Held[] {
    return [...this.stored.keys()].map((name) => this.held(name)!);
  }

  /** Each trusted tool that follows files, with those files. */
  watched(): [string, string[]][] {
    return [...this.stored.values()]
      .filter((stored) => stored.entry?.watch && this.#trusted(stored))
      .map((stored) => [stored.name, watchedFiles(this.#entry(stored)!, this.#ground.project)]);
  }

  /**
   * All that an entry asks for. Throws if any of it can never be granted. With `ahead`, it is what
   * the entry will ask for once the tools that it calls are trusted.
   */
  claimsOf(entry: Entry, { ahead = false }: { ahead?: boolean } = {}): Claim[] {
    const { project } = this.#ground;
    const claims = [...accessClaims(entry, project, this.#guard), ...setupClaims(entry, project)];
    const reached = new Set([entry.name, ...entry.permissions?.tools ?? []]);
    for (const name of reached) {
      const stored = this.stored.get(name);
      // A tool that cannot run adds nothing now. Once it can, its claims make the caller ask again.
      if (name === entry.name || !stored?.entry || !(ahead || this.#trusted(stored))) continue;
      for (const next of stored.entry.permissions?.tools ?? []) reached.add(next);
      const theirs = attempt(() => accessClaims(stored.entry!, project, this.#guard));
      if (Array.isArray(theirs)) claims.push(...theirs.map((claim) => ({ ...claim, via: name })));
    }
    return claims;
  }

  /** What the flags and the user's approval allow this code. Only known code has an approval. */
  granted(entry: Entry, known: boolean): Claim[] {
    const { approval } = this.account(entry.name);
    const holds = known && approval && this.stored.has(entry.name) &&
      (approval.code === undefined || approval.code === codeDigest(entry));
    return holds ? [...this.#ground.standing, ...approval.claims] : this.#ground.standing;
  }

  #entry(stored: Stored): Entry | undefined {
    return this.#ground.completed.get(stored.digest) ?? stored.entry;
  }

  #trusted({ name, digest }: Stored): boolean {
    return this.#ground.trustCatalog || trustOf(this.account(name), digest) !== undefined;
  }

  #judge(stored: Stored): Held {
    const { name, digest } = stored;
    const account = this.account(name);
    const mark = markOf(account, digest);
    const entry = this.#entry(stored);
    const held: Held = {
      name,
      digest,
      entry,
      problem: stored.problem,
      account,
      revision: mark?.revision ?? nextRevision(account),
      state: "invalid",
      known: trustOf(account, digest) !== undefined,
      trusted: this.#trusted(stored),
      checked: mark?.checked === true || entry !== stored.entry,
      claims: [],
      missing: [],
    };
    const claims = entry && attempt(() => this.claimsOf(entry));
    if (!Array.isArray(claims)) return { ...held, problem: claims?.message ?? stored.problem };
    if (mark?.unread && entry!.source === undefined) {
      claims.push({ kind: "source", value: mark.unread });
    }
    const missing = uncovered(claims, this.granted(entry!, held.known));
    const state = held.trusted && missing.length === 0 ? "ready" : "pending";
    return { ...held, claims, missing, state };
  }
}

function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
