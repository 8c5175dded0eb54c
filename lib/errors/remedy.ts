/**
 * A step that would cure a failure. It is data, because an agent takes it with a built-in and a
 * user with a command, so each front words it. Code that does not know the tool's name leaves
 * `tool` out, and the call fills it in.
 */
export type Remedy =
  | { action: "raise_limit"; tool?: string; field: "timeout_ms" | "memory_mb" }
  /** `dependencies` is the whole list that the entry should then have. */
  | { action: "add_dependency"; tool?: string; dependencies: string[] }
  /** `permissions` is the whole object that the entry should then have. */
  | { action: "grant"; tool?: string; permissions: Record<string, string[] | boolean> }
  /** The name is taken, so the tool that has it could be edited. */
  | { action: "edit_instead"; tool: string }
  /** The entry cannot be changed in part, and must be sent whole or removed. */
  | { action: "replace_entry"; tool: string }
  | { action: "read_source"; tool: string }
  /** The entry holds an old copy of `path`. It could be copied again, or watched. */
  | { action: "follow_file"; tool: string; path: string }
  /** `command` is ready to paste into a terminal. `flags` would cover the tool in its place. */
  | { action: "approve"; tool: string; command?: string; flags: string }
  | { action: "set_secret"; name: string; command: string };
