import { addTool } from "./add_tool.ts";
import type { Builtin } from "./builtin.ts";
import { callTool } from "./call_tool.ts";
import { editTool } from "./edit_tool.ts";
import { getResult } from "./get_result.ts";
import { listTools } from "./list_tools.ts";
import { removeTool } from "./remove_tool.ts";
import { restoreTool } from "./restore_tool.ts";
import { runCode } from "./run_code.ts";
import { stopJob } from "./stop_job.ts";
import { undoChanges } from "./undo_changes.ts";
import { viewSource } from "./view_source.ts";

/** The built-ins by name, in the order in which they are listed. No new tool may take one. */
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  [
    addTool,
    editTool,
    removeTool,
    restoreTool,
    runCode,
    listTools,
    viewSource,
    callTool,
    getResult,
    stopJob,
    undoChanges,
  ]
    .map((builtin) => [builtin.definition.name, builtin]),
);
