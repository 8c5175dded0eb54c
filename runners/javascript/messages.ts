/** One of the tool's own files. */
export interface ToolFile {
  code: string;
  /** The code is still TypeScript. */
  typed?: boolean;
  /** The source map, as base64. */
  map?: string;
}

/** The first line on the channel. */
export interface Greeting {
  permissions: Deno.PermissionOptions;
  /** No kernel sandbox lies beneath, so the Worker closes what Deno's permissions leave open. */
  closeRoutes: boolean;
  /** The process ends itself past this size, where nothing else may be watching. */
  memoryBytes?: number;
  /** By path in the project. */
  files: Record<string, ToolFile>;
  entry: string;
  entryPoint: string;
  keepAlive: boolean;
  /** The parent of `node_modules`. */
  packages?: string;
  /** The names of the declared packages. */
  dependencies: string[];
}

/** A Worker gets the greeting, then lines from the server, and this word after each reply. */
export const TIDY = "tidy";

/** What a Worker tells its host. */
export type Report =
  | { kind: "result" | "error" | "progress" | "call"; payload: string }
  /** A clean state waits for a call. */
  | { kind: "ready" }
  /** The last call left nothing behind. `ready` follows once packages are loaded anew. */
  | { kind: "clean" }
  /** The Worker has stopped. If it had been given a call, it did not begin it. */
  | { kind: "spent" };

/** A string passes between threads faster than an object does. */
export function packed(report: Report): string {
  return "payload" in report ? `${report.kind} ${report.payload}` : `${report.kind} `;
}

export function unpacked(text: string): Report {
  const end = text.indexOf(" ");
  return { kind: text.slice(0, end), payload: text.slice(end + 1) } as Report;
}
