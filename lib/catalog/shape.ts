import { LANGUAGES } from "../../runners/mod.ts";
import { fitsIn } from "../text/clip.ts";
import { isJsonObject, type Json } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { didYouMean } from "../text/nearest.ts";
import { type Entry, SCOPE_KINDS } from "./entry.ts";
import { nameFault } from "./names.ts";

/** What a field must be, if `value` is not. It quotes no value, for an entry may be untrusted. */
type Rule = (value: Json) => string | undefined;

const PERMISSIONS: string[] = [...SCOPE_KINDS, "unsandboxed"];
const MOST_SCOPES = 1_000;
/** Room for an example with the deepest arguments allowed. */
const DEEPEST = LIMITS.argumentDepth + 2;

/** Every field, in the order in which the catalog lists them. */
export const RULES: Record<keyof Entry, Rule> = {
  name: nameFault,
  description: must(
    "be text of 1 to 10,000 characters",
    (value) =>
      isText(value) && value.trim() !== "" &&
      (value.length <= 10_000 || value.length <= 20_000 && [...value].length <= 10_000),
  ),
  language: oneOf(LANGUAGES),
  input_schema: schema,
  inferred_schema: flag,
  output_schema: schema,
  permissions,
  dependencies: must('be a list of package specs, such as ["zod"]', isTextList),
  entry_point: must(
    "be the name of a function",
    (value) => isText(value) && /^[\p{L}_$][\p{L}\p{N}\p{M}_$:.-]{0,127}[?!]?$/u.test(value),
  ),
  call_style: oneOf(["object", "keywords", "script"]),
  timeout_ms: must("be 100 to 300,000 milliseconds", (value) => between(value, 100, 300_000)),
  memory_mb: must(
    "be a whole number of megabytes from 16 to 1,048,576",
    (value) => Number.isInteger(value) && between(value, 16, 1_048_576),
  ),
  keep_alive: flag,
  examples,
  source_path: must('be a path in the project, with "/" and without ".."', isProjectPath),
  watch: flag,
  source,
  files: must(
    `map paths in the project to their source, each within ${LIMITS.sourceBytes / 1e6} MB`,
    (value) =>
      isJsonObject(value) &&
      Object.entries(value).every(([path, text]) => isProjectPath(path) && !source(text)),
  ),
  pinned: must(
    "map package names to versions",
    (value) => isJsonObject(value) && isTextList(Object.values(value)),
  ),
};

export const FIELDS = Object.keys(RULES) as (keyof Entry)[];

/** A key is named only when it is too short and plain to carry a message of its own. */
export function unknownKey(key: string, known: readonly string[]): string {
  const named = /^[\w$-]{1,32}$/.test(key) ? ` "${key}"` : "";
  const nearest = didYouMean(key, known).replace(/^ D(.*)$/, " (d$1)");
  return `unknown field${named}${nearest}`;
}

function must(demand: string, test: (value: Json) => boolean): Rule {
  return (value) => test(value) ? undefined : `must ${demand}`;
}

function oneOf(choices: string[]): Rule {
  return must(`be one of ${choices.join(", ")}`, (value) => choices.includes(value as string));
}

function flag(value: Json): string | undefined {
  if (typeof value !== "boolean") return "must be true or false";
}

function source(value: Json): string | undefined {
  if (typeof value !== "string") return "must be text, or a list of lines";
  if (!fitsIn(value, LIMITS.sourceBytes)) return `must be within ${LIMITS.sourceBytes / 1e6} MB`;
}

function schema(value: Json): string | undefined {
  return isJsonObject(value) ? contentFault(value) : "must be a JSON Schema object";
}

function permissions(value: Json): string | undefined {
  if (!isJsonObject(value)) return 'must be an object, such as {"read": ["data"]}';
  const faults = Object.entries(value).slice(0, 20).flatMap(([kind, scopes]) => {
    if (!PERMISSIONS.includes(kind)) {
      return `has an ${unknownKey(kind, PERMISSIONS)}, and takes only ${PERMISSIONS.join(", ")}`;
    }
    if (kind === "unsandboxed") return flag(scopes) ? `must have true or false as "${kind}"` : [];
    const valid = isTextList(scopes) && scopes.length <= MOST_SCOPES &&
      scopes.every((scope) => /^\P{Cc}{1,4096}$/u.test(scope));
    return valid ? [] : `must have as "${kind}" a list of up to 1,000 non-empty, one-line strings`;
  });
  return faults.join("; ") || undefined;
}

function examples(value: Json): string | undefined {
  const demand = 'must be a list of {"arguments": {…}, "result": …}, with "result" optional';
  if (!Array.isArray(value)) return demand;
  for (const [index, example] of value.entries()) {
    const fields = isJsonObject(example) ? example : {};
    const stray = Object.keys(fields).find((key) => key !== "arguments" && key !== "result");
    if (stray !== undefined) {
      return `${demand}, but example ${index + 1} has an ${
        unknownKey(stray, ["arguments", "result"])
      }`;
    }
    if (!isJsonObject(fields.arguments)) {
      return `${demand}, but example ${index + 1} has no "arguments" object`;
    }
  }
  return contentFault(value);
}

function contentFault(value: Json, room: number = DEEPEST): string | undefined {
  if (typeof value === "number" && !Number.isFinite(value)) return "must hold only finite numbers";
  if (typeof value !== "object" || value === null) return undefined;
  if (room === 0) return `must not be nested more than ${LIMITS.argumentDepth} levels deep`;
  for (const member of Object.values(value)) {
    const fault = contentFault(member, room - 1);
    if (fault) return fault;
  }
}

function isText(value: Json): value is string {
  return typeof value === "string" && value.isWellFormed();
}

function isTextList(value: Json): value is string[] {
  return Array.isArray(value) && value.every(isText);
}

function between(value: Json, least: number, most: number): boolean {
  return typeof value === "number" && value >= least && value <= most;
}

export function isProjectPath(value: Json): boolean {
  return isText(value) && !/[\\\p{Cc}]|^[a-z]:/iu.test(value) &&
    value.split("/").every((step) => step !== "" && step !== "..");
}
