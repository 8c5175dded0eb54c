import { fileCatalog, memoryCatalog } from "../catalog/catalog.ts";
import { byName } from "../catalog/names.ts";
import { attempt, Failure } from "../errors/failure.ts";
import { personalProject, type Project } from "../project/project.ts";
import type { Secrets } from "../secrets/store.ts";
import { diskBlobStore, memoryBlobStore } from "../state/blob_store.ts";
import { registryOf } from "../upstreams/registry/registry.ts";
import { inheritClaims } from "./approvals.ts";
import { type Allowed, ProjectGrants } from "./project_grants.ts";
import { type Contents, Store } from "./store.ts";

/** A project's tools and the user's personal ones at one moment, with all that approves them. */
export interface View extends Contents {
  /** The names whose entries and records come from the personal catalog. */
  personal: ReadonlySet<string>;
  /** The records of the main checkout, if the project is a linked worktree. */
  inherited: Contents["records"];
  /** The records of each store, before they were merged. */
  ledgers: Contents["records"][];
  allowed: Allowed;
  secrets: Secrets;
}

const EMPTY: Contents = { entries: new Map(), records: new Map() };

/** The stores from which a project gets its tools and their approvals. */
export class Stores {
  readonly projectGrants: ProjectGrants;
  /** The main checkout's store, if the project is a linked worktree. */
  readonly main?: Store;
  /** The files that other processes write when they change any of this. */
  readonly files: string[] = [];
  readonly #project: Project;
  readonly #own: Store;
  readonly #personal?: Store;
  readonly #secrets: Secrets;
  #last?: { parts: unknown[]; view: View };

  constructor(project: Project, inMemory: boolean, secrets: Secrets) {
    this.#secrets = secrets;
    this.#project = project;
    this.projectGrants = new ProjectGrants(project, inMemory);
    this.files.push(...registryOf(project).files);
    if (inMemory) {
      this.#own = new Store(memoryCatalog(), memoryBlobStore());
      return;
    }
    this.files.push(this.projectGrants.table.location);
    this.files.push(...this.#secretFiles().map(({ location }) => location));
    this.#own = this.#open(project);
    if (project.root) this.#personal = this.#open(personalProject(project));
    if (project.mainCheckout) this.main = this.#open(project.mainCheckout);
  }

  /** Returns the same object until a file changes. */
  read(): View {
    const parts = [
      this.#own.read(),
      readIfUsable(this.#personal),
      readIfUsable(this.main),
      this.projectGrants.read(),
      // The servers decide what a `tools` scope means, and which paths are protected.
      registryOf(this.#project).readIfUsable(),
      // What a tool asks for depends on how its secrets are bound.
      ...this.#secretFiles().map((file) => attempt(() => file.read()))
        .map((rows) => rows instanceof Failure || rows),
    ] as const;
    if (this.#last?.parts.every((part, index) => part === parts[index])) return this.#last.view;
    const [own, personal, main, allowed] = parts;
    const view = {
      ...merge(own, personal),
      secrets: this.#secrets,
      inherited: main.records,
      ledgers: [own.records, personal.records, main.records],
      allowed: { ...allowed, claims: inheritClaims(allowed.claims, this.#project) },
    };
    this.#last = { parts: [...parts], view };
    return view;
  }

  /** The store that has or had a tool. `personal` chooses the store for a new one. */
  storeOf(name: string, personal: boolean = this.read().personal.has(name)): Store {
    return personal && this.#personal || this.#own;
  }

  #secretFiles(): Secrets["files"] {
    return [...this.#secrets.files, ...this.#secrets.personal.files];
  }

  #open(project: Project): Store {
    const store = new Store(fileCatalog(project), diskBlobStore(project.projectState));
    this.files.push(project.catalog, store.ledger.location);
    return store;
  }
}

/** Another catalog that is broken must not stop this project's own tools. */
function readIfUsable(store: Store | undefined): Contents {
  const contents = store && attempt(() => store.read());
  return !contents || contents instanceof Failure ? EMPTY : contents;
}

/** A project's tool wins a name. For a name that neither has now, so does the project's history. */
function merge(own: Contents, other: Contents): Contents & { personal: Set<string> } {
  const personal = new Set([
    ...other.entries.keys().filter((name) => !own.entries.has(name)),
    ...other.records.keys().filter((name) => !own.entries.has(name) && !own.records.has(name)),
  ]);
  if (personal.size === 0) return { ...own, personal };
  const entries = [
    ...own.entries.values(),
    ...other.entries.values().filter(({ name }) => personal.has(name)),
  ];
  const records = new Map([
    ...own.records.entries().filter(([name]) => !personal.has(name)),
    ...other.records.entries().filter(([name]) => personal.has(name)),
  ]);
  const sorted = entries.sort(byName).map((stored) => [stored.name, stored] as const);
  return { entries: new Map(sorted), records, personal };
}
