import type { Entry } from "../catalog/entry.ts";
import type { CodeBinding, CodeDigests } from "../inventory/binding.ts";
import type { Claim } from "../permissions/claims.ts";
import type { ToolConfig } from "./tool_config.ts";

/** A tool that can be called: its entry is complete, and all of its claims are granted. */
export interface PreparedTool {
  entry: Entry;
  personal?: boolean;
  claims: Claim[];
  config: ToolConfig;
  /** The code of a run, which goes with the call to a blank worker. */
  program?: object;
  /** The digests of its code. They are worked out only if a caller's approval needs them. */
  code(): CodeDigests;
  /** The only code that it may call, if its approval is bound to code. */
  approvedCallees?: CodeBinding["callees"];
  /** Why it runs an older revision than its watched file holds, if it does. */
  reloadProblem?: string;
}
