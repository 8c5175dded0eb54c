import type { JsonObject } from "../../lib/json/exact.ts";

/**
 * How an argument's value becomes words:
 *
 *   value    --name=V, or V if there is no flag; a list repeats that
 *   values   --name V V, for an option that takes several words at once
 *   switch   --name if true, and the `off` flag if false
 *   count    --name, that many times
 */
export const FORMS = ["value", "values", "switch", "count"] as const;

export type Parameter = {
  /** The key in the arguments. */
  name: string;
  form: typeof FORMS[number];
  /** A positional parameter has none. */
  flag?: string;
  off?: string;
  /** The subcommand that takes it, as its words. */
  of?: string;
};

/** Says how a command's arguments become its command line. */
export type CommandLine = {
  parser: typeof PARSERS[number];
  parameters: Parameter[];
  /** The argument that names the subcommand. */
  selector?: string;
};

/** typer is built on click, and reads words as it does. */
export const PARSERS = ["argparse", "click", "parseArgs"] as const;

export const STDIN_SCHEMA: JsonObject = { type: "string", description: "Its standard input" };

/** The schema of a command whose parser is not known. */
export const PLAIN_SCHEMA: JsonObject = {
  type: "object",
  properties: {
    args: { type: "array", items: { type: "string" }, description: "Its command line, as words" },
    stdin: STDIN_SCHEMA,
  },
  additionalProperties: false,
};
