import * as z from "zod/mini";
import { LANGUAGES } from "../../runners/mod.ts";
import type { Json, JsonObject } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import * as types from "./field_types.ts";
import { isName } from "./names.ts";

interface Field {
  type: z.ZodMiniType;
  /** What the agent is told about it. toolkiln itself writes the fields that have no help. */
  help?: string;
  /**
   * It cannot change what a call does with a secret or with full access. An approval that is bound
   * to code is bound to every field that does not say this.
   */
  harmless?: true;
  /** No call reads it, so a change to it alone is saved without running the examples. */
  cosmetic?: true;
  /** Inspecting the source fills it in when it is left out. */
  inferred?: true;
}

/** The fields of an entry, in the order in which the catalog lists them. */
const TABLE = {
  name: {
    type: types.text('must be 1 to 128 letters, digits, "_", "." or "-"', isName),
    help: "Letters, digits, _ and -; at most 48",
    harmless: true,
  },
  description: {
    type: types.text(
      "must be text of 1 to 10,000 characters",
      (text) => text.trim() !== "" && /^.{1,10000}$/su.test(text),
    ),
    help: "What it does and returns, for whoever picks it later",
    harmless: true,
    cosmetic: true,
  },
  language: { type: types.oneOf(LANGUAGES), help: "Default python" },
  input_schema: {
    type: types.jsonSchema,
    help: "JSON Schema of the arguments, with an object root. Leave it out to infer it from " +
      "Python hints or TypeScript types; give it for plain JavaScript, Bash and Ruby",
    inferred: true,
  },
  /** The schema came from the signature, and follows edits of the source. */
  inferred_schema: { type: types.flag, harmless: true },
  output_schema: { type: types.jsonSchema, help: "JSON Schema that the result must match" },
  /** Each scope is approved by itself, and an approval is bound to the code of each callee. */
  permissions: { type: types.permissions, help: "", harmless: true },
  dependencies: {
    type: types.textList('must be a list of package specs, such as ["zod"]'),
    help: 'npm or PyPI packages that it imports, such as "zod@4" or "pandas>=2". Not Bash, Ruby',
  },
  entry_point: {
    type: types.text(
      "must be the name of a function",
      (name) => /^[\p{L}_$][\p{L}\p{N}\p{M}_$:.-]{0,127}[?!]?$/u.test(name),
    ),
    help: "Default main",
  },
  call_style: {
    type: types.oneOf(["keywords", "object", "script", "command"]),
    help: "Usually left out. object: all arguments as one dict. command: a command-line program",
    inferred: true,
  },
  /** How the arguments of a command become words. It is read from the program's parser. */
  command_line: { type: types.commandLine, inferred: true },
  timeout_ms: {
    type: types.number(
      "must be 100 to 86,400,000 milliseconds",
      (ms) => ms >= 100 && ms <= LIMITS.timeoutMs,
    ),
    help: "Default 30 s; up to a day",
    harmless: true,
  },
  memory_mb: {
    type: types.number(
      "must be a whole number of megabytes from 16 to 1,048,576",
      (mb) => Number.isInteger(mb) && mb >= 16 && mb <= 1_048_576,
    ),
    help: `Default ${LIMITS.defaultMemoryMb}`,
    harmless: true,
  },
  keep_alive: { type: types.flag, help: "Keep module state between calls" },
  cache: { type: types.flag, help: "Keep $XDG_CACHE_HOME between calls, for builds" },
  examples: {
    type: types.examples,
    help: 'Each {"arguments": {...}, "result": expected (optional)}. They run now and at each ' +
      "edit, and the reply shows the results. A failure refuses the change",
    harmless: true,
  },
  /** It is relative to the project, with forward slashes. */
  source_path: { type: types.projectPath, help: "In place of source: a project file to copy in" },
  watch: { type: types.flag, help: "Reload source_path when it is saved", harmless: true },
  /** It is absent only while the file at `source_path` has not been read. */
  source: { type: types.sourceText, help: "The code" },
  /** The local files that `source_path` imports, by their paths in the project. */
  files: {
    type: z.record(types.projectPath, types.sourceText, "must map project paths to their source"),
  },
  /** The exact versions chosen for `dependencies`, with the indirect ones. */
  pinned: {
    type: z.record(
      z.string(),
      types.text("must map package names to versions", () => true),
      "must map package names to versions",
    ),
  },
} satisfies Record<string, Field>;

type Values = { [Name in keyof typeof TABLE]: z.output<typeof TABLE[Name]["type"]> };

/** A tool as the catalog stores it, with each source as one string. */
export type Entry = Pick<Values, "name" | "description" | "language"> & Partial<Values>;

export type Example = Values["examples"][number];

export type FieldName = keyof Entry;

export const FIELDS: Record<FieldName, Field> = TABLE;

export const FIELD_NAMES = Object.keys(TABLE) as FieldName[];

/** The fields that an agent or a user may send. */
export const INPUT_FIELDS = FIELD_NAMES.filter((name) => FIELDS[name].help !== undefined);

/** What the field must be, as the rest of a sentence, if `value` is not that. */
export function findFieldProblem(name: FieldName, value: Json): string | undefined {
  const issues = z.safeParse(FIELDS[name].type, value).error?.issues;
  return issues && [...new Set(issues.map(({ message }) => message))].slice(0, 5).join("; ");
}

/** The JSON Schema of each field that may be sent, in the plain form that every client takes. */
export function advertisedFields(): Record<string, JsonObject> {
  return Object.fromEntries(INPUT_FIELDS.map((name) => {
    const { $schema: _, ...schema } = z.toJSONSchema(FIELDS[name].type, {
      unrepresentable: "any",
      override({ jsonSchema, path }) {
        delete jsonSchema.additionalProperties;
        // The help describes a list's items, in fewer characters than their schema would take.
        if (path.at(-1) === "items") delete jsonSchema.properties, delete jsonSchema.required;
      },
    });
    const description = FIELDS[name].help;
    return [name, { ...schema as object, ...description && { description } }];
  }));
}
