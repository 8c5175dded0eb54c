import type { CallStyle } from "../../runners/runner.ts";
import type { Language } from "../../runners/mod.ts";
import type { Json, JsonObject } from "../json/exact.ts";

export const SCOPE_KINDS = ["read", "write", "net", "env", "run", "tools"] as const;
export type ScopeKind = typeof SCOPE_KINDS[number];

export type Permissions = { [kind in ScopeKind]?: string[] } & { unsandboxed?: boolean };

export interface Example {
  arguments: JsonObject;
  result?: Json;
}

/** A tool as the catalog stores it, with each source as one string. */
export interface Entry {
  name: string;
  description: string;
  language: Language;
  /** Absent only while the file at `source_path` has not been read. */
  source?: string;
  /** Relative to the project, with forward slashes. */
  source_path?: string;
  watch?: boolean;
  /** The local files that `source_path` imports, by path in the project. toolkiln writes it. */
  files?: Record<string, string>;
  /** Absent only where it is still to be inferred. */
  input_schema?: JsonObject;
  /** The schema came from the signature, and follows edits of the source. toolkiln writes it. */
  inferred_schema?: boolean;
  output_schema?: JsonObject;
  entry_point?: string;
  call_style?: CallStyle;
  timeout_ms?: number;
  memory_mb?: number;
  permissions?: Permissions;
  dependencies?: string[];
  /** The exact packages chosen for `dependencies`, indirect ones too. toolkiln writes it. */
  pinned?: Record<string, string>;
  examples?: Example[];
  keep_alive?: boolean;
}
