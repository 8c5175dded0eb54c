import type { Language } from "../../runners/mod.ts";
import type { Interpreter } from "../../runners/runner.ts";
import type { Progress } from "../../runners/wire.ts";
import type { Outcome } from "../workers/outcome.ts";
import type { Entry } from "../catalog/entry.ts";
import type { Remedy } from "../errors/remedy.ts";
import type { LogEvent } from "../project/audit_log.ts";
import type { Standing } from "../permissions/standing.ts";
import type { Json, JsonObject } from "../json/exact.ts";

export interface KilnOptions {
  /** `user` at the command line, who may read any source; `agent` through MCP. */
  actor: "agent" | "user";
  noPersist: boolean;
  readOnly: boolean;
  trustCatalog: boolean;
  timeoutMs: number;
  standing: Standing;
  /** Interpreters that the user named. */
  interpreters: { [language in Language]?: string };
  /** Variables of the server that no tool may get, whatever was approved. */
  withheld?: string[];
}

export type State = "ready" | "pending" | "invalid";

export interface Tool {
  name: string;
  state: State;
  revision: number;
  /** When toolkiln last changed it here, in milliseconds since the epoch; else 0. */
  changedAt: number;
  trusted: boolean;
  /** Absent when it is invalid, and for an agent when it is not trusted. */
  entry?: Entry;
  /** Why it is invalid, or what it waits for. */
  problem?: string;
}

/** What the user is asked to agree to. It holds only for the entry as it was when this was made. */
export interface Request {
  name: string;
  /** In plain words: what the tool could then do, and how long that lasts. One fact a line. */
  summary: string[];
  entry: Entry;
  /** The entry as it was last trusted, if it has changed outside toolkiln since. */
  before?: Entry;
  /** The approval holds only for this code, so the prompt must show it. */
  showCode: boolean;
  /** It came from outside toolkiln, so the prompt must show its other fields too. */
  foreign: boolean;
}

export interface Context {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Puts a request to the user. Without it, or on `false`, the tool stays pending. */
  ask?(request: Request): Promise<boolean>;
}

export interface ExampleReport {
  arguments: JsonObject;
  passed: boolean;
  expected?: Json;
  result?: Json;
  error?: string;
  remedies?: Remedy[];
}

export interface Change {
  name: string;
  status: "added" | "edited" | "restored";
  state: State;
  revision: number;
  /** The schema, when it was inferred. */
  input_schema?: JsonObject;
  examples?: ExampleReport[];
  /** For a pending tool: what it waits for, and the command and flags that would allow it. */
  approval?: string;
  remedies?: Remedy[];
}

export interface Revision {
  revision: number;
  /** ISO 8601. */
  at: string;
  action: "added" | "edited" | "restored" | "removed" | "reloaded" | "imported" | "external";
}

export interface ImportReport {
  imported: { name: string; from: string; renamedFrom?: string }[];
  skipped: { from: string; reason: string }[];
}

/**
 * The one core under every front. Each method sees the catalog and the approvals as they are on
 * disk now. Expected failures are thrown as `Failure`: a broken catalog as `UsageFailure`, and a
 * name that no tool has as `UnknownTool`, with the nearest name.
 */
export interface Kiln {
  /** In name order. The same array is returned until something changes. */
  tools(): readonly Tool[];
  tool(name: string): Tool;
  /** Best match first, by name and description. */
  search(query: string): Promise<Tool[]>;
  /** The schema that calls are checked against, inferred now if the entry has none. */
  schemaOf(name: string): Promise<JsonObject>;
  view(name: string, revision?: number): { entry: Entry; revision: number };
  /** Oldest first. A removed tool still has one. */
  history(name: string): Revision[];

  /** `input` is an entry as an agent sends it, in either spelling. */
  add(input: JsonObject, context?: Context): Promise<Change>;
  /** `input` is `name`, fields to replace (null clears one), `edits` and `expected_revision`. */
  edit(input: JsonObject, context?: Context): Promise<Change>;
  remove(name: string): Promise<void>;
  restore(name: string, revision?: number, context?: Context): Promise<Change>;
  /** Reads a store of dangerzone-mcp or diy-tools-mcp; by default, those in the project. */
  import(path?: string): Promise<ImportReport>;

  /** What the tool did, even if it failed. Throws when it could not be run at all. */
  call(name: string, args: Json | undefined, context?: Context): Promise<Outcome>;
  /** Runs a tool's examples. */
  test(name: string, context?: Context): Promise<ExampleReport[]>;

  /** What a pending tool waits for; nothing if it is ready. */
  request(name: string): Promise<Request | undefined>;
  /** Records the user's yes, installs and runs examples. No built-in tool may reach this. */
  approve(request: Request, context?: Context): Promise<ExampleReport[]>;
  /** Whether there was anything to revoke. */
  revoke(name: string): Promise<boolean>;
  secrets: {
    names(): string[];
    set(name: string, value: string): Promise<void>;
    remove(name: string): Promise<boolean>;
  };
  /** Oldest first. */
  log(): LogEvent[];
  interpreter(language: Language): Promise<Interpreter>;
  /** Loads the code that a first call would wait for. Starts no worker, and never rejects. */
  preload(): Promise<void>;

  /**
   * Hears of every change to `tools()`, whoever made it; of this kiln's own, before the method
   * that made it returns. Starts watching the files. Returns a function that stops listening.
   */
  onChange(listener: () => void): () => void;
  /** Ends every call, worker, watcher and timer. */
  close(): Promise<void>;
}
