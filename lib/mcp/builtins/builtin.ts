import type { Tool as Definition } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../json/exact.ts";
import type { Context, Kiln } from "../../kiln/kiln.ts";
import type { Outcome } from "../../workers/outcome.ts";
import type { KeptResults } from "../results/kept_results.ts";
import type { Parameters } from "./parameters.ts";

/**
 * A built-in answers with data of its own, with the outcome of a tool that it called, or with the ID
 * of a job that the client is to follow as a task.
 */
export type Reply = { data: object } | { outcome: Outcome } | { task: string };

export interface BuiltinContext extends Context {
  kept: KeptResults;
  /** The request declares MCP's tasks extension. */
  takesTasks: boolean;
}

interface Declaration<Arguments> {
  name: string;
  /**
   * The descriptions are the agent's only manual. Clients cut each at 2 KB, and send them all
   * with every conversation, so a test holds the definitions to a budget.
   */
  description: string;
  annotations: Definition["annotations"];
  /** A read-only server leaves out the built-ins that change the catalog. */
  changesCatalog: boolean;
  parameters: Parameters<Arguments>;
  run(args: Arguments, kiln: Kiln, context: BuiltinContext): Reply | Promise<Reply>;
}

export interface Builtin {
  definition: Definition;
  changesCatalog: boolean;
  /** Checks the arguments, then runs the handler. */
  call(sent: JsonObject, kiln: Kiln, context: BuiltinContext): Reply | Promise<Reply>;
}

export function defineBuiltin<Arguments>(declaration: Declaration<Arguments>): Builtin {
  const { name, description, annotations, changesCatalog, parameters, run } = declaration;
  return {
    definition: { name, description, inputSchema: parameters.schema, annotations },
    changesCatalog,
    call: (sent, kiln, context) => run(parameters.parse(sent, name), kiln, context),
  };
}

export const ONLY_READS = { readOnlyHint: true, openWorldHint: false };

/** Saving a tool counts too, because its examples may do whatever the tool was granted. */
export const RUNS_CODE = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };
