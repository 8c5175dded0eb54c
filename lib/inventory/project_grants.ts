import { join } from "node:path";
import { withLock } from "../files/lock.ts";
import { type Claim, uncovered } from "../permissions/claims.ts";
import type { Project } from "../project/project.ts";
import { diskBlobStore, memoryBlobStore } from "../state/blob_store.ts";
import { makePrivateFolder } from "../state/folder.ts";
import { Table } from "../state/table.ts";
import { moveClaims } from "./approvals.ts";

export interface Allowed {
  claims: Claim[];
  /** How often the user has revoked it. A running server notices a revocation by this count. */
  revocations: number;
}

const ROW = "project";
const NOTHING: Allowed = { claims: [], revocations: 0 };

/** What the user has approved for every tool of a project. All of a repository's checkouts share it. */
export class ProjectGrants {
  readonly table: Table<Allowed>;
  readonly #project: Project;
  /** The checkout in whose state folder it is kept, and whose paths its claims name. */
  readonly #owner: Project;
  readonly #inMemory: boolean;

  constructor(project: Project, inMemory: boolean) {
    this.#project = project;
    this.#owner = project.mainCheckout ?? project;
    this.#inMemory = inMemory;
    const blobs = inMemory ? memoryBlobStore() : diskBlobStore(this.#owner.projectState);
    this.table = new Table(blobs, "allowed.json");
  }

  /** Returns the same object until it changes. */
  read(): Allowed {
    return this.table.read().get(ROW) ?? NOTHING;
  }

  add(claims: Claim[]): Promise<void> {
    const added = moveClaims(claims, this.#project, this.#owner);
    return this.#update((before) => ({
      ...before,
      claims: [...before.claims, ...uncovered(added, before.claims)],
    }));
  }

  revoke(): Promise<void> {
    return this.#update(({ revocations }) => ({ claims: [], revocations: revocations + 1 }));
  }

  #update(change: (before: Allowed) => Allowed): Promise<void> {
    const write = (): Promise<void> => this.table.write(new Map([[ROW, change(this.read())]]));
    if (this.#inMemory) return write();
    makePrivateFolder(this.#owner.projectState);
    return withLock(join(this.#owner.projectState, "allowed.lock"), write);
  }
}
