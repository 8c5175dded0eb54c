import { runnerFor } from "../../runners/mod.ts";
import { REVOKED } from "../workers/faults.ts";
import type { Recipe, WorkerSpec } from "../workers/spec.ts";
import { Pools } from "../workers/pools.ts";
import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { accessOf, createWriteScopes, identityOf, scopePaths } from "../permissions/access.ts";
import { type Claim, uncovered } from "../permissions/claims.ts";
import { LIMITS } from "../product/limits.ts";
import type { Core } from "./core.ts";
import { packagesOf } from "./prepare.ts";
import { programOf } from "./program.ts";
import type { Held, Snapshot } from "./snapshot.ts";

/** A complete entry whose claims are all allowed, and the workers that run it. */
export interface Runnable extends Recipe {
  entry: Entry;
  /** Of the catalog's entry, which `entry` may complete. */
  digest: string;
  revocations: number;
  /** The declared variables that have no value, and could be given one. */
  unset: string[];
  /** Whether its scopes and secrets are still those that its workers were given. */
  fresh(): boolean;
}

/** Keeps each tool's workers in step with its entry, its approval, its scopes and its secrets. */
export class Runnables {
  readonly pools = new Pools();
  readonly #core: () => Core;
  readonly #current = new Map<string, Runnable>();

  constructor(core: () => Core) {
    this.#core = core;
  }

  /** The one in use for a ready tool, unless something that it depends on has changed. */
  cached({ name, digest }: Held): Runnable | undefined {
    const runnable = this.#current.get(name);
    if (runnable?.digest === digest && runnable.fresh()) return runnable;
    this.drop(name);
  }

  /** Makes `runnable` the one in use for its tool. */
  adopt(runnable: Runnable): Runnable {
    this.drop(runnable.entry.name);
    this.#current.set(runnable.entry.name, runnable);
    return runnable;
  }

  drop(name: string): void {
    const runnable = this.#current.get(name);
    if (runnable) this.pools.retire(runnable);
    this.#current.delete(name);
  }

  /** Calls in flight finish on the revision that they began with, unless the user revoked it. */
  reconcile(snapshot: Snapshot): void {
    for (const [name, { digest }] of this.#current) {
      const held = snapshot.held(name);
      if (held?.state !== "ready" || held.digest !== digest) this.drop(name);
    }
    for (const recipe of this.pools.recipes() as Iterable<Runnable>) {
      if (snapshot.account(recipe.entry.name).revocations === recipe.revocations) continue;
      if (this.#current.get(recipe.entry.name) === recipe) this.#current.delete(recipe.entry.name);
      this.pools.stop(recipe, REVOKED);
    }
  }

  create(entry: Entry, allowed: { digest: string; claims: Claim[] }): Runnable {
    const core = this.#core();
    const { project, inventory, secrets, options } = core;
    const variable = (name: string): string | undefined =>
      options.withheld?.includes(name) ? undefined : secrets.get(name) ?? Deno.env.get(name);
    const claims = allowed.claims.filter(({ via }) => !via);
    const grant = { entry, claims, project, variable };
    createWriteScopes(grant);
    const paths = scopePaths(entry, project);
    const variables = entry.permissions?.env ?? [];
    const stamp = (): string => [...paths.map(identityOf), ...variables.map(variable)].join("\0");
    const first = stamp();
    const { revocations } = inventory.now().account(entry.name);

    async function spec(): Promise<WorkerSpec> {
      const runner = await runnerFor(entry.language);
      const interpreter = await core.interpreter(entry.language);
      const packages = (await packagesOf(core, entry))?.folder;
      const snapshot = inventory.recheck(entry.name);
      if (snapshot.account(entry.name).revocations !== revocations) {
        throw new Failure(REVOKED.message);
      }
      const [moved] = uncovered(snapshot.claimsOf(entry).filter(({ via }) => !via), claims);
      if (moved) {
        throw new Failure(`A scope now leads to ${moved.value}, which the user has not approved.`);
      }
      const memoryMb = entry.memory_mb ?? LIMITS.defaultMemoryMb;
      const program = programOf(entry);
      const access = accessOf(grant);
      const [cwd, closed] = [project.root, [project.state]];
      return { runner, program, interpreter, packages, cwd, access, closed, memoryMb };
    }

    const keepAlive = entry.keep_alive ?? false;
    const { digest } = allowed;
    const unset = variables.filter((name) =>
      variable(name) === undefined && !options.withheld?.includes(name)
    );
    return { entry, digest, revocations, unset, keepAlive, spec, fresh: () => stamp() === first };
  }
}
