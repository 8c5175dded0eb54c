import type { SourceMapPayload } from "node:module";

/** One of the tool's own files as JavaScript. Without `map`, each line is where it was. */
export interface CompiledFile {
  code: string;
  map?: SourceMapPayload;
}

/** Regular expressions over real paths with forward slashes. */
export interface Exclusions {
  /** Matches the protected names and credential files that the tool's scopes leave out. */
  excluded: string;
  /** Matches the write scope at the start of a path. */
  inWriteScope: string;
}

/** The first line that the server sends to the host. */
export interface Greeting {
  permissions: Deno.PermissionOptions;
  /** No kernel sandbox lies beneath, so the Worker closes what Deno's permissions leave open. */
  withoutKernel: boolean;
  /** The tool may not import the project's packages, as its approval is bound to its code. */
  sealed?: boolean;
  /** This is given only with `withoutKernel`. */
  exclusions?: Exclusions;
  /** The process ends itself past this size, where nothing else may be watching. */
  memoryBytes?: number;
  /** The tool's own files, by path in the project. */
  files: Record<string, CompiledFile>;
  entry: string;
  entryPoint: string;
  /** The entry point is wrapped, because the source might call it. See `EntryCall`. */
  entryWrapped: boolean;
  /** The argument for each parameter, with null for the context. Otherwise they come as one object. */
  order?: (string | null)[];
  keepAlive: boolean;
  /** There is no code yet. Each call brings its own, as `SentCode`. */
  blank?: boolean;
  /** The parent of `node_modules`. */
  packages?: string;
  /** The version of glibc, for a tool whose packages may choose an add-on by it. */
  glibc?: string;
  /** Why a package's install script did not finish, by that package's folder. */
  failedScripts?: Record<string, string>;
  /** The declared package specs. */
  dependencies: string[];
}

/** The code that comes with a call to a blank worker. */
export type SentCode = Pick<Greeting, "files" | "entry" | "entryPoint" | "entryWrapped" | "order">;

/** Takes apart the payload of such a call. `json` is its arguments. */
export function parseSentCall(payload: string): { code: SentCode; json: string } {
  const { arguments: json, ...code } = JSON.parse(payload);
  return { code, json };
}

/** The first message that the host sends to a Worker. Lines from the server follow it. */
export interface WorkerSetup extends Greeting {
  /** Whether to run the packages that open the entry file before the call comes. */
  preload: boolean;
  /** The URLs of the modules that the last call used, to compile before this one comes. */
  lastUsed: string[];
}

/** The name of the global function that wraps the entry point. */
export const ENTRY_WRAPPER = "$toolkilnEntry";

/** What a Worker tells its host. */
export interface Report {
  /**
   * `ready`: the Worker waits for a call. `stopped`: it has ended, and did not begin any call that
   * it has not answered; the payload is the next `lastUsed`. `native`: it is about to load an
   * add-on. The other kinds go on to the server.
   */
  kind: "ready" | "stopped" | "native" | "result" | "error" | "progress" | "call";
  payload: string;
}

/** A string passes between threads faster than an object does. */
export function formatReport({ kind, payload }: Report): string {
  return `${kind} ${payload}`;
}

export function parseReport(text: string): Report {
  const end = text.indexOf(" ");
  return { kind: text.slice(0, end) as Report["kind"], payload: text.slice(end + 1) };
}
