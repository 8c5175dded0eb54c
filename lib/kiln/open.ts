import { runnerFor } from "../../runners/mod.ts";
import type { Approvals, Context } from "../authoring/approval/approvals.ts";
import {
  allowForProject,
  listAllowed,
  revokeForProject,
} from "../authoring/approval/project_wide.ts";
import { Refresher } from "../authoring/refresher.ts";
import { Executor } from "../calls/executor.ts";
import { Runtimes } from "../calls/runtimes.ts";
import { ToolWorkers } from "../calls/tool_workers.ts";
import { JournalStore } from "../changes/store.ts";
import { Inventory } from "../inventory/inventory.ts";
import { listRevisions } from "../inventory/revisions.ts";
import { Stores } from "../inventory/stores.ts";
import { Watcher } from "../inventory/watcher.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { standingClaims } from "../permissions/standing.ts";
import { AuditLog } from "../project/audit_log.ts";
import type { Project } from "../project/project.ts";
import type { Runs } from "../runs/runs.ts";
import { sandboxStatus } from "../sandbox/mod.ts";
import { endThreads } from "../schemas/threads.ts";
import { preloadValidator } from "../schemas/validator.ts";
import { Secrets } from "../secrets/store.ts";
import { Upstreams } from "../upstreams/upstreams.ts";
import { callTool, prepareTool } from "./call.ts";
import type { Change, Plan } from "./change.ts";
import type { Kiln, KilnOptions } from "./kiln.ts";
import { describeTool, listTools } from "./list.ts";
import { removeTool } from "./remove.ts";
import { revokeTool } from "./revoke.ts";
import { viewTool } from "./view.ts";

/**
 * Builds the parts and wires them together. Nothing is read or started until it is used, and the
 * code that changes the catalog is not even loaded by a server that only runs stored tools.
 */
export function openKiln(project: Project, options: KilnOptions): Kiln {
  const { noPersist, timeoutMs, withheld } = options;
  const standing = standingClaims(options.standing, project);
  const secrets = new Secrets(project, options);
  const inventory = new Inventory(new Stores(project, noPersist, secrets), {
    ...options,
    project,
    standing,
  });
  const log = new AuditLog(project.projectState);
  const runtimes = new Runtimes(project, options.interpreters);
  const journals = new JournalStore({
    state: noPersist ? undefined : project.projectState,
    root: project.root,
  });
  const workers = new ToolWorkers({ inventory, runtimes, journals, withheld });
  const upstreams = new Upstreams(project);
  inventory.onSnapshot(() => upstreams.closeRemoved());
  const executor: Executor = new Executor({
    inventory,
    pools: workers.pools,
    upstreams,
    log,
    timeoutMs,
    jobTimeoutMs: options.jobTimeoutMs ?? timeoutMs,
    prepareCallee: (name, context) => prepareTool(name, context, parts),
  });
  const saving = { inventory, runtimes, workers, executor, journals, log };
  const refresher = new Refresher(saving);
  const watcher = new Watcher(
    inventory,
    (tool) => refresher.needsRefresh(tool) ? refresher.refresh(tool) : undefined,
  );
  let loaded: Promise<Approvals> | undefined;
  const approvals = (): Promise<Approvals> =>
    loaded ??= import("../authoring/approval/approvals.ts")
      .then(({ Approvals }) => new Approvals(saving));
  const parts = { ...saving, refresher, approvals };

  let openedJobs: Promise<Jobs> | undefined;
  const jobs = (): Promise<Jobs> =>
    openedJobs ??= import("../jobs/jobs.ts")
      .then(({ Jobs }) => new Jobs(noPersist ? undefined : project.projectState));

  let openedRuns: Promise<Runs> | undefined;
  const runs = (): Promise<Runs> =>
    openedRuns ??= import("../runs/runs.ts").then(({ Runs }) => new Runs(parts));

  const change = async (plan: Plan, context: Context = {}): Promise<Change> =>
    (await import("./change.ts")).changeTool(plan, context, parts);

  return {
    tools: () => listTools(parts),
    tool: (name) => describeTool(inventory.status(name), parts),
    search: async (query) => (await import("./search.ts")).search<never>(listTools(parts), query),
    async searchWithServers(query) {
      const [{ searchWithServers }, listings] = await Promise.all([
        import("./search.ts"),
        upstreams.listAll(),
      ]);
      return searchWithServers(listTools(parts), query, listings);
    },
    servers: () => [...upstreams.registry.readIfUsable()?.keys() ?? []].sort(),
    async schemaOf(name) {
      const tool = inventory.status(name);
      if (tool.state === "ready" && !tool.checked) await refresher.refresh(tool);
      return describeTool(inventory.status(name), parts).entry?.input_schema ?? { type: "object" };
    },
    view: (name, revision) => viewTool(name, revision, inventory),
    history: (name) => listRevisions(name, inventory),
    async add({ from_run: id = null, ...input }, context = {}) {
      const reservedNames = await options.reservedNames();
      if (id === null) {
        return await change((await import("./add.ts")).planAdd(input, reservedNames), context);
      }
      const { addFromRun } = await import("./add_from_run.ts");
      const run = (await runs()).recent.get(id);
      return await addFromRun(run, { input, context }, { ...parts, reservedNames });
    },
    edit: async (input, context) =>
      change((await import("./edit.ts")).planEdit(input, inventory), context),
    restore: async (name, revision, context) =>
      change((await import("./restore.ts")).planRestore(name, revision, inventory), context),
    remove: (name) => removeTool(name, parts),
    import: async (path) =>
      (await import("./import.ts")).importStores(path, {
        ...parts,
        reservedNames: await options.reservedNames(),
      }),
    async importSkills(folders, permissions) {
      const { importSkills } = await import("./import_skills.ts");
      return importSkills(
        folders,
        { permissions, reservedNames: await options.reservedNames() },
        parts,
      );
    },
    call: (name, args, context = {}) => callTool(name, { args, context }, parts),
    async startJob(name, args, context = {}) {
      const { startJob } = await import("./start_job.ts");
      const services = { ...parts, jobs: await jobs(), timeoutMs };
      return await startJob(await prepareTool(name, context, parts), { args, context }, services);
    },
    jobs,
    approveRun: async (input, args, context = {}) => (await runs()).approve(input, args, context),
    async test(name, context = {}) {
      const { runExamples } = await import("../authoring/examples.ts");
      return await runExamples(await prepareTool(name, context, parts), context, parts);
    },
    changes: async () => (await journals.open()).list(),
    diff: (id, show) => journals.diff(id, show),
    undo: async (id) => (await import("./undo.ts")).undoChanges(id, parts),
    request: async (name) => (await approvals()).request(name),
    approve: async (request, context = {}) => (await approvals()).approve(request, context),
    revoke: (name) => revokeTool(name, parts),
    allow: (scopes) => allowForProject(standingClaims(scopes, project), parts),
    allowed: () => listAllowed(inventory),
    revokeProject: () => revokeForProject(parts),
    secrets,
    log: () => log.read(),
    interpreter: (language) => runtimes.interpreter(language),
    async preload() {
      try {
        const languages = new Set(listTools(parts).flatMap(({ entry }) => entry?.language ?? []));
        await Promise.all([sandboxStatus(), preloadValidator(), ...[...languages].map(runnerFor)]);
        await journals.tidy();
      } catch {
        // The first call meets the same failure, and has someone to report it to.
      }
    },
    onChange: (listener) => watcher.listen(listener),
    async close() {
      runtimes.close();
      watcher.close();
      await (await openedJobs)?.close();
      await workers.pools.close();
      await upstreams.close();
      await refresher.settled();
      await journals.close();
      endThreads();
      log.flush();
    },
  };
}
