import { runnerFor } from "../../runners/mod.ts";
import type { Entry } from "../catalog/entry.ts";
import { programOf } from "../catalog/program.ts";
import type { JournalStore } from "../changes/store.ts";
import { Failure } from "../errors/failure.ts";
import { routeOf } from "../files/real_path.ts";
import { tryStat } from "../files/stat.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import { digestOf } from "../json/digest.ts";
import { resolveAccess } from "../permissions/resolve_access.ts";
import { bindsCode, type Claim, ownClaims, uncovered } from "../permissions/claims.ts";
import { findInterpreterFiles } from "../permissions/protected/interpreters.ts";
import { LIMITS } from "../product/limits.ts";
import { absolutePath } from "../project/paths.ts";
import type { Protection } from "../sandbox/sandbox.ts";
import type { Credentials } from "../secrets/credentials.ts";
import { ToolVariables } from "../secrets/tool_variables.ts";
import { REVOKED } from "../workers/faults.ts";
import type { PoolConfig, WorkerSpec } from "../workers/spec.ts";
import { openToolCache } from "../workers/tool_cache.ts";
import type { Runtimes } from "./runtimes.ts";

export interface WorkerSources {
  inventory: Inventory;
  runtimes: Runtimes;
  journals: JournalStore;
  /** The server's variables that no tool may get, whatever was approved. */
  withheld?: string[];
}

const keys = new WeakMap<Entry, string>();

/**
 * Two entries with the same key can share workers, as they differ only in what the server reads.
 */
export function workerKey(entry: Entry): string {
  return keys.getOrInsertComputed(entry, () => digestOf(workerInputs(entry)));
}

/** The only parts of an entry that `ToolConfig.spec` may give to a worker. */
function workerInputs(entry: Entry) {
  const { language, dependencies, pinned, permissions = {}, memory_mb, cache } = entry;
  const program = programOf(entry);
  return { program, language, dependencies, pinned, permissions, memory_mb, cache };
}

/** How to start the workers of one tool, under the claims that it was granted. */
export class ToolConfig implements PoolConfig {
  readonly name: string;
  readonly key: string;
  readonly keepAlive: boolean;
  /** It is a personal tool, and gets the personal secrets. */
  readonly personal: boolean;
  /** The credentials that its workers may hold: its own, and any that a kept-alive one was handed. */
  readonly credentials = new Set<Credentials>();
  readonly variables: ToolVariables;
  readonly #entry: Entry;
  readonly #claims: Claim[];
  /** The counts of revocations, of the tool and of the project, when its claims were granted. */
  readonly #revocations: [number, number];
  readonly #sources: WorkerSources;
  /** The files that its scopes led to when its first worker started. */
  #scopeFiles?: string;
  /** An approval that is bound to code must cover all that runs, so nothing comes from the project. */
  readonly #isSealed: boolean;
  /** Its second set of workers, for callers whose approval is bound to code. */
  sealedTwin?: ToolConfig;

  constructor(
    entry: Entry,
    claims: Claim[],
    sources: WorkerSources & { personal?: boolean; sealed?: boolean },
  ) {
    this.#isSealed = sources.sealed ?? bindsCode(claims);
    this.name = entry.name;
    this.key = workerKey(entry);
    this.keepAlive = entry.keep_alive ?? false;
    const snapshot = sources.inventory.snapshot();
    this.#revocations = [snapshot.revocations(entry.name), snapshot.contents.allowed.revocations];
    this.#entry = entry;
    this.#claims = ownClaims(claims);
    this.#sources = sources;
    this.personal = sources.personal ?? snapshot.contents.personal.has(entry.name);
    this.variables = new ToolVariables(entry.permissions?.env ?? [], {
      secrets: snapshot.contents.secrets.of(this.personal),
      withheld: sources.withheld,
    });
    this.credentials.add(this.variables.credentials);
  }

  /** The config for a call from a tool that could hand it a secret. */
  get sealed(): ToolConfig {
    const readsFiles = this.#claims.some(({ kind }) => kind === "read" || kind === "write");
    if (this.#isSealed || !readsFiles) return this;
    const sources = { ...this.#sources, personal: this.personal, sealed: true };
    return this.sealedTwin ??= new ToolConfig(this.#entry, this.#claims, sources);
  }

  /** Whether its scopes and variables are still those that its workers were given. */
  get current(): boolean {
    return (this.sealedTwin?.current ?? true) && this.variables.unchanged &&
      (this.keepAlive || !this.variables.stale) &&
      (this.#scopeFiles === undefined || this.#scopeFiles === this.#identifyScopeFiles());
  }

  /** Whether the user has since revoked the tool, or an approval for the project that it needed. */
  isRevoked(snapshot: Snapshot): boolean {
    const [ofTool, ofProject] = this.#revocations;
    if (snapshot.revocations(this.name) !== ofTool) return true;
    return snapshot.contents.allowed.revocations !== ofProject &&
      uncovered(this.#claims, snapshot.granted(this.#entry, "recorded")).length > 0;
  }

  async spec(): Promise<WorkerSpec> {
    const { runtimes, inventory: { settings: { project } } } = this.#sources;
    const inputs = workerInputs(this.#entry);
    const { program, language, permissions, memory_mb: memoryMb = LIMITS.defaultMemoryMb } = inputs;
    const runner = await runnerFor(language);
    const needs = { ...inputs, source: program.source };
    const installed = await runtimes.packages(needs);
    const interpreter = installed?.interpreter ?? await runtimes.interpreterFor(needs);
    const packages = installed?.folder;
    const { values, bound: boundSecrets } = await this.variables.load();
    this.#requireStillGranted();
    const variable = (name: string): string | undefined => values.get(name);
    const access = resolveAccess(this.#claims, { permissions, project, variable, packages });
    this.#scopeFiles ??= this.#identifyScopeFiles();
    const [cwd, closed] = [project.root, [project.state]];
    const protection = access.write.length > 0
      ? this.#followProtection(interpreter.path)
      : undefined;
    const cache = inputs.cache
      ? await openToolCache(project, this.name, this.#cacheKey())
      : undefined;
    const journal = await this.#sources.journals.accessFor({
      tool: this.name,
      write: access.write,
    });
    return {
      runner,
      program,
      interpreter,
      packages,
      cwd,
      access,
      sealed: this.#isSealed,
      closed,
      cache,
      memoryMb,
      boundSecrets,
      protection,
      journal,
    };
  }

  /**
   * A cache could carry what a tool read under one approval over to the next. Where the approval is
   * bound to code, other code must neither read the cache nor plant a program in it.
   */
  #cacheKey(): string {
    const scopes = this.#claims.map(({ kind, value }) => `${kind} ${value}`).sort();
    return digestOf([scopes, this.#revocations, bindsCode(this.#claims) && this.key]);
  }

  /** The interpreter is added because a version manager may have led to one that is not on PATH. */
  #followProtection(interpreter: string): () => Protection {
    const own = findInterpreterFiles([interpreter], { environment: {} }).flatMap(routeOf);
    const extended = new WeakMap<Protection, Protection>();
    return () =>
      extended.getOrInsertComputed(
        this.#sources.inventory.snapshot().protectedPaths.protection,
        (protection) => ({ ...protection, paths: [...protection.paths, ...own] }),
      );
  }

  /**
   * The user may have revoked the tool, or a link in a scope may have moved, since it was granted.
   */
  #requireStillGranted(): void {
    const snapshot = this.#sources.inventory.freshSnapshot(this.name);
    const revoked = this.isRevoked(snapshot);
    // The bindings that count are those that the worker will get, whatever the store says by now.
    const bindings = new Map(this.variables.bindings);
    const asked = snapshot.claims(this.#entry, [])
      // A worker gets nothing from `tools`, which is checked at each call to another tool.
      .filter(({ kind }) => kind !== "tools")
      .map((claim) =>
        claim.kind === "env" ? { ...claim, binding: bindings.get(claim.value) } : claim
      );
    const [moved] = revoked ? [] : uncovered(asked, this.#claims);
    if (!revoked && !moved) return;
    throw new Failure(
      moved ? `A scope now leads to ${moved.value}, which is not approved.` : REVOKED.message,
      { code: "not_allowed" },
    );
  }

  /**
   * The kernel grants a read scope's file and not its name, so a file that an editor replaced needs
   * new workers. A write scope goes by its name, and loses the files that come to be watched.
   */
  #identifyScopeFiles(): string {
    const { inventory } = this.#sources;
    const { read = [], write = [] } = this.#entry.permissions ?? {};
    const locate = (scope: string): string => absolutePath(scope, inventory.settings.project);
    const files = read.map(locate).map(tryStat).map((info) => info && `${info.dev}:${info.ino}`);
    const watched = write.length > 0 ? inventory.snapshot().watched() : [];
    return [files, write.map(locate).map(routeOf), watched].join();
  }
}
