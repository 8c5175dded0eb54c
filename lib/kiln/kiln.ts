import type { Language } from "../../runners/mod.ts";
import type { Interpreter } from "../../runners/runner.ts";
import type { Context } from "../authoring/approval/approvals.ts";
import type { ApprovalRequest } from "../authoring/approval/request.ts";
import type { ExampleReport } from "../authoring/examples.ts";
import type { Entry } from "../catalog/entry.ts";
import type { FileDiff } from "../changes/diff.ts";
import type { RecordedCall } from "../changes/journal.ts";
import type { UndoReport } from "../changes/summary.ts";
import type { Revision } from "../inventory/revisions.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { Json, JsonObject } from "../json/exact.ts";
import type { Permissions } from "../permissions/kinds.ts";
import type { Secrets } from "../secrets/store.ts";
import type { Standing } from "../permissions/standing.ts";
import type { LogEvent } from "../project/audit_log.ts";
import type { ApprovedRun } from "../runs/runs.ts";
import type { Outcome } from "../workers/outcome.ts";
import type { Change } from "./change.ts";
import type { ImportReport } from "./import.ts";
import type { SkillsReport } from "./import_skills.ts";
import type { State, Tool } from "./list.ts";
import type { Matches } from "./search.ts";

export type { Answer } from "../authoring/approval/approvals.ts";
export type {
  ApprovalRequest,
  Change,
  Context,
  ExampleReport,
  ImportReport,
  Revision,
  SkillsReport,
  State,
  Tool,
};

export interface KilnOptions {
  /** The user, at the command line, may read any entry. An agent may read only trusted ones. */
  actor: "agent" | "user";
  noPersist: boolean;
  readOnly: boolean;
  trustCatalog: boolean;
  /** The time limit of a tool that sets none. */
  timeoutMs: number;
  /** The same for a job, if it differs. */
  jobTimeoutMs?: number;
  standing: Standing;
  /** The interpreters that the user named. */
  interpreters: { [language in Language]?: string };
  /** The server's variables that no tool may get, whatever was approved. */
  withheld?: string[];
  /** New secrets go into the system's keychain, where there is one. */
  keychain?: boolean;
  /** The names that no new tool may take, in lower case. A stored tool keeps the name that it has. */
  reservedNames(): Promise<string[]>;
}

/**
 * The one interface under both fronts. Each method sees the catalog and the approvals as they are
 * on disk now. An expected failure is thrown as a `Failure`.
 */
export interface Kiln {
  /** Lists the tools in name order. Returns the same array until something changes. */
  tools(): readonly Tool[];
  tool(name: string): Tool;
  /** Finds tools by name and description, best match first. */
  search(query: string): Promise<Tool[]>;
  /** Also finds the tools of the user's other servers, and starts any whose tools are not known. */
  searchWithServers(query: string): Promise<Matches>;
  /** The names of the user's other MCP servers. */
  servers(): string[];
  /** The schema that calls are checked against. It is inferred now if the entry has none. */
  schemaOf(name: string): Promise<JsonObject>;
  view(name: string, revision?: number): { entry: Entry; revision: number };
  /** Lists a tool's revisions, oldest first. A removed tool still has them. */
  history(name: string): Revision[];

  /** `input` is an entry as an agent sends it, in either spelling, with optional `personal` and `from_run`. */
  add(input: JsonObject, context?: Context): Promise<Change>;
  /** `input` has `name`, the fields to replace (null clears one), `edits` and `expected_revision`. */
  edit(input: JsonObject, context?: Context): Promise<Change>;
  remove(name: string): Promise<void>;
  restore(name: string, revision?: number, context?: Context): Promise<Change>;
  /** Reads a store of dangerzone-mcp or diy-tools-mcp. The default is those in the project. */
  import(path?: string): Promise<ImportReport>;
  /** Makes tools of the scripts of the Skills in these folders. No built-in may reach this. */
  importSkills(folders: string[], permissions: Permissions): Promise<SkillsReport>;

  /** Returns what the tool did, even if it failed. Throws if it could not be run at all. */
  call(name: string, args: Json | undefined, context?: Context): Promise<Outcome>;
  /** Starts a call as a job, once the user has been asked if need be. Returns the job's ID. */
  startJob(name: string, args: Json | undefined, context?: Context): Promise<string>;
  jobs(): Promise<Omit<Jobs, "close">>;
  /** Checks code that is to run once, and asks the user if need be. `input` has an entry's fields. */
  approveRun(input: JsonObject, args: Json | undefined, context?: Context): Promise<ApprovedRun>;
  /** Runs a tool's examples. */
  test(name: string, context?: Context): Promise<ExampleReport[]>;

  /** Lists the calls that changed files, newest first. */
  changes(): Promise<RecordedCall[]>;
  /** Gives `show` each path that a call changed. The default is the latest call. */
  diff(id: string | undefined, show: (diff: FileDiff) => void): Promise<RecordedCall>;
  /** Reverts a call's changes. The default is the latest call that is not yet undone. */
  undo(id?: string): Promise<UndoReport>;

  /** What a pending tool waits for. A ready tool waits for nothing. */
  request(name: string): Promise<ApprovalRequest | undefined>;
  /** Records the user's yes, installs packages and runs examples. No built-in may reach this. */
  approve(request: ApprovalRequest, context?: Context): Promise<ExampleReport[]>;
  /** Tells whether there was anything to revoke. */
  revoke(name: string): Promise<boolean>;
  /** Approves these scopes for every tool of the project, until `revokeProject`. */
  allow(scopes: Standing): Promise<void>;
  /** What is approved for every tool of the project, as `--allow-*` flags. */
  allowed(): string[];
  /** Tells whether there was anything to revoke. */
  revokeProject(): Promise<boolean>;

  secrets: Pick<Secrets, "names" | "find" | "set" | "remove" | "migrate" | "keychain">;
  /** Reads the audit log, oldest event first. */
  log(): LogEvent[];
  interpreter(language: Language): Promise<Interpreter>;
  /** Loads the code that a first call would wait for. It starts no worker, and never rejects. */
  preload(): Promise<void>;

  /**
   * Calls `listener` after every change to `tools()`, whoever made it. For this kiln's own changes
   * that is before the method that made them returns. Returns a function that removes the listener.
   */
  onChange(listener: () => void): () => void;
  /** Ends every call, worker, watcher and timer. */
  close(): Promise<void>;
}
