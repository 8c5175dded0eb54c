import * as z from "zod";
import type { Json } from "../../json/exact.ts";
import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { callStoredTool } from "./calling.ts";
import { flag, parameters, text } from "./parameters.ts";

// It reaches only the catalog, because clients let the user allow each built-in separately.
export const callTool = defineBuiltin({
  name: "call_tool",
  description: "Call any tool in the catalog, even one just added or not in your tool list.",
  annotations: RUNS_CODE,
  changesCatalog: false,
  parameters: parameters({
    name: text,
    // The core decodes these, and checks them against the tool's own schema.
    arguments: z.unknown().optional()
      .meta({ type: "object", description: "As the tool's input schema says" }),
    background: flag.optional().describe("Reply at once with a job, for get_result"),
  }),
  run: ({ name, arguments: args, background }, kiln, context) =>
    callStoredTool({ name, args: args as Json | undefined, background }, kiln, context),
});
