import { LANGUAGES } from "../../../runners/mod.ts";
import type { JsonObject } from "../../json/exact.ts";

const text = (description: string): JsonObject => ({ type: "string", description });
const texts = (description: string): JsonObject => (
  { type: "array", items: { type: "string" }, description }
);

export const ENTRY_FIELDS: JsonObject = {
  name: text("Letters, digits, _ and -; at most 48"),
  description: text("What it does and returns, for whoever picks it later"),
  language: {
    type: "string",
    enum: LANGUAGES,
    description: "Default python",
  },
  source: text("The code"),
  source_path: text("In place of source: a project file to copy in"),
  watch: { type: "boolean", description: "Reload source_path when it is saved" },
  input_schema: {
    type: "object",
    description: "JSON Schema of the arguments, with an object root. Leave it out to infer it " +
      "from Python hints or TypeScript types; give it for plain JavaScript, Bash and Ruby",
  },
  output_schema: { type: "object", description: "JSON Schema that the result must match" },
  examples: {
    type: "array",
    items: { type: "object" },
    description: 'Each {"arguments": {...}, "result": expected (optional)}. They run now and at ' +
      "each edit, and the reply shows the results. A failure refuses the change",
  },
  permissions: {
    type: "object",
    properties: {
      read: texts("Files or folders: in the project, absolute, or under ~"),
      write: texts('Includes read. Name a subfolder or files, not "."'),
      net: texts("host, host:port or *.domain"),
      env: texts("Names of variables and secrets"),
      run: texts('Programs to start, such as git (which needs read ".")'),
      tools: texts("Tools that it calls"),
      unsandboxed: { type: "boolean", description: "Last resort: the user's full access" },
    },
  },
  dependencies: texts('npm or PyPI packages that it imports, such as "zod@4" or "pandas>=2"'),
  entry_point: text("Default main"),
  call_style: {
    type: "string",
    enum: ["keywords", "object"],
    description: "Python, Ruby: object passes all arguments as one dict. Usually left out",
  },
  timeout_ms: { type: "integer", description: "100 to 300000" },
  memory_mb: { type: "integer", description: "Default 512" },
  keep_alive: { type: "boolean", description: "Keep module state between calls" },
};
