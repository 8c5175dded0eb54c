import { join } from "node:path";
import { type Language, runnerFor } from "../../runners/mod.ts";
import type { Interpreter } from "../../runners/runner.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import { fileCatalog, memoryCatalog } from "../catalog/catalog.ts";
import { History } from "../catalog/history.ts";
import type { Project } from "../project/project.ts";
import { AuditLog } from "../project/audit_log.ts";
import { Secrets } from "../secrets/store.ts";
import { standingClaims } from "../permissions/standing.ts";
import { LIMITS } from "../product/limits.ts";
import { sandboxStatus } from "../sandbox/mod.ts";
import { endThreads } from "../schemas/threads.ts";
import { diskBlobStore, memoryBlobStore } from "../state/blob_store.ts";
import { callTool, runnableFor } from "./call.ts";
import type { Core } from "./core.ts";
import { Inventory } from "./inventory.ts";
import type { Kiln, KilnOptions } from "./kiln.ts";
import { toolOf, toolsOf } from "./listing.ts";
import { Records } from "./records.ts";
import { refresh } from "./refresh.ts";
import { historyOf, view } from "./revisions.ts";
import { Runnables } from "./runnables.ts";
import { Watcher } from "./watcher.ts";

// A server that only runs stored tools never loads these.
const changes = (): Promise<typeof import("./changes.ts")> => import("./changes.ts");
const approvals = (): Promise<typeof import("./approvals.ts")> => import("./approvals.ts");

/** Reads nothing and starts nothing until it is used. */
export function openKiln(project: Project, options: KilnOptions): Kiln {
  const blobs = options.noPersist ? memoryBlobStore() : diskBlobStore(project.projectState);
  const catalog = options.noPersist ? memoryCatalog() : fileCatalog(project);
  const records = new Records(catalog, blobs);
  const history = new History(blobs);
  const closing = new AbortController();
  const ground = {
    project,
    standing: standingClaims(options.standing, project),
    trustCatalog: options.trustCatalog,
    interpreters: Object.values(options.interpreters).filter(Boolean),
  };
  const core: Core = {
    project,
    options,
    history,
    inventory: new Inventory(ground, { records, history }),
    secrets: new Secrets(project),
    log: new AuditLog(project.projectState),
    gate: new Semaphore(LIMITS.runningCalls),
    runnables: new Runnables(() => core),
    completing: new Map(),
    saves: new Map(),
    closing: closing.signal,
    interpreter: interpreterFinder(project, options),
    call: (name, args, context) => callTool(core, name, { ...context, args }),
  };
  const { inventory, secrets, log, runnables } = core;
  const files = options.noPersist ? [] : [project.catalog, records.ledger.location];
  const watcher = new Watcher(core, files);
  inventory.onChange = (snapshot) => {
    runnables.reconcile(snapshot);
    watcher.saw(snapshot);
  };
  const tools = () => toolsOf(core, inventory.now());

  return {
    tools,
    tool: (name) => toolOf(core, inventory.held(name)),
    search: async (query) => (await import("./search.ts")).search(tools(), query),
    async schemaOf(name) {
      const held = inventory.held(name);
      if (held.state === "ready" && !held.checked) await refresh(core, held, {});
      return toolOf(core, inventory.held(name)).entry?.input_schema ?? { type: "object" };
    },
    view: (name, revision) => view(core, name, revision),
    history: (name) => historyOf(core, name),
    add: async (input, context = {}) => (await changes()).add(core, input, context),
    edit: async (input, context = {}) => (await changes()).edit(core, input, context),
    remove: async (name) => (await changes()).remove(core, name),
    restore: async (name, revision, context) =>
      (await changes()).restore(core, name, { ...context, revision }),
    import: async (path) => (await import("./import.ts")).importStores(core, path),
    call: (name, args, context = {}) => core.call(name, args, context),
    async test(name, context = {}) {
      const { runExamples } = await import("./examples.ts");
      return await runExamples(core, await runnableFor(core, name, context), context);
    },
    request: async (name) => (await approvals()).requestFor(core, name),
    approve: async (request, context = {}) => (await approvals()).approve(core, request, context),
    revoke: async (name) => (await approvals()).revoke(core, name),
    secrets,
    log: () => log.read(),
    interpreter: core.interpreter,
    async preload() {
      try {
        const languages = new Set(tools().flatMap(({ entry }) => entry?.language ?? []));
        await Promise.all([sandboxStatus(), ...[...languages].map(runnerFor)]);
      } catch {
        // The call meets the same failure, and has someone to tell.
      }
    },
    onChange: (listener) => watcher.listen(listener),
    async close() {
      closing.abort();
      watcher.close();
      await runnables.pools.close();
      await Promise.allSettled(core.completing.values());
      endThreads();
      log.flush();
    },
  };
}

/** Finds each interpreter once. One that is missing is looked for again, as it may be installed. */
function interpreterFinder(project: Project, options: KilnOptions): Core["interpreter"] {
  const found = new Map<Language, Promise<Interpreter>>();
  return (language) => {
    let interpreter = found.get(language);
    if (!interpreter) {
      const chosen = options.interpreters[language];
      const search = { project: project.root, chosen, cache: join(project.state, "interpreters") };
      interpreter = runnerFor(language).then((runner) => runner.locate(search));
      interpreter.catch(() => found.delete(language));
      found.set(language, interpreter);
    }
    return interpreter;
  };
}
