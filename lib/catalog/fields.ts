import { Failure } from "../errors/failure.ts";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  parseExact,
  stringifyExact,
} from "../json/exact.ts";
import type { Entry } from "./entry.ts";
import { FIELDS, RULES, unknownKey } from "./shape.ts";
import { joinLines } from "./stored.ts";

export { BUILTIN_NAMES, checkName } from "./names.ts";

export interface Fields {
  fields: Partial<Entry>;
  /** The optional fields that were sent as null. */
  cleared: (keyof Entry)[];
  /** The source came as `code` or `codePath`, so diy-tools-mcp's conventions apply. */
  diy: boolean;
  /** Sent with no description to append it to: see `withReturns`. */
  returns?: string;
}

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const DIY_SPELLINGS = new Map<string, keyof Entry>([
  ["code", "source"],
  ["codePath", "source_path"],
  ["parameters", "input_schema"],
  ["entryPoint", "entry_point"],
  ["timeout", "timeout_ms"],
]);
const WRITTEN: string[] = ["files", "inferred_schema", "pinned"] satisfies (keyof Entry)[];
const SENT = FIELDS.filter((field) => !WRITTEN.includes(field));
const TEXT = new Set<keyof Entry>(
  ["name", "description", "language", "source", "source_path", "entry_point", "call_style"],
);
const MOST_PROBLEMS = 20;

/** Reads an entry, or some of its fields, as an agent sends them. It applies no defaults. */
export function readFields(input: JsonObject): Fields {
  const values = new Map<keyof Entry, Json>();
  const spelt = new Map<keyof Entry, string>();
  const problems: string[] = [];
  for (const [key, sent] of Object.entries(input)) {
    if (sent === undefined || key === "returns") continue;
    if (problems.length >= MOST_PROBLEMS) break;
    const field = DIY_SPELLINGS.get(key) ?? SENT.find((known) => known === key);
    if (!field) {
      problems.push(strayField(key));
      continue;
    }
    const value = decode(key, field, sent);
    if ((values.get(field) ?? null) === null) {
      values.set(field, value);
      spelt.set(field, key);
    } else if (value !== null) {
      problems.push(`"${spelt.get(field)}" and "${key}" are the same field. Send only "${field}".`);
    }
    const fault = faultOf(field, value);
    if (fault) problems.push(`"${key}" ${fault}; found ${sample(sent)}.`);
  }
  const has = (field: keyof Entry): boolean => (values.get(field) ?? null) !== null;
  if (has("source") && has("source_path")) {
    problems.push(
      `Send either "${spelt.get("source")}" or "${spelt.get("source_path")}", not both.`,
    );
  } else if (values.get("source") === null && !has("source_path")) {
    problems.push('"source" cannot be cleared. Send the code, or a "source_path".');
  }
  const returns = input.returns ?? "";
  if (typeof returns !== "string") {
    problems.push(`"returns" must be text; found ${sample(returns)}.`);
  }
  if (problems.length > 1) {
    throw new Failure(`Fix these and send it again:\n- ${problems.join("\n- ")}`);
  }
  if (problems.length > 0) throw new Failure(problems[0]);

  const fields: Partial<Entry> = Object.fromEntries([...values].filter(([field]) => has(field)));
  const cleared = [...values.keys()].filter((field) => !has(field) && field !== "language");
  const diy = typeof (input.code ?? input.codePath ?? null) === "string";
  if (!returns) return { fields, cleared, diy };
  if (!fields.description) return { fields, cleared, diy, returns: returns as string };
  fields.description = withReturns(fields.description, returns as string);
  return { fields, cleared, diy };
}

/** Appends diy-tools-mcp's `returns` to a description, in place of an earlier one. */
export function withReturns(description: string, returns: string): string {
  const whole = `${description.replace(/\n\nReturns: .*$/, "")}\n\nReturns: ${returns}`;
  const fault = RULES.description(whole);
  if (fault) throw new Failure(`With "returns" appended, "description" ${fault}. Shorten them.`);
  return whole;
}

function strayField(key: string): string {
  if (WRITTEN.includes(key)) return `"${key}" is written by toolkiln. Leave it out.`;
  const unknown = unknownKey(key, SENT);
  return `There is an ${unknown}.` +
    (unknown.endsWith("?)") ? "" : ` The fields are ${SENT.join(", ")}.`);
}

function decode(key: string, field: keyof Entry, sent: Json): Json {
  if (field === "source") return joinLines(sent);
  if (field === "language" && sent === "node") return "javascript";
  let value = sent;
  if (typeof sent === "string" && !TEXT.has(field)) {
    try {
      value = parseExact(sent);
    } catch {
      // The field's own rule says what it takes.
    }
  }
  return key === "parameters" && isJsonObject(value) ? { $schema: DRAFT_07, ...value } : value;
}

function faultOf(field: keyof Entry, value: Json): string | undefined {
  if (value === null && field !== "name" && field !== "description") return undefined;
  // As it is sent, a path may be absolute. checkSourcePath makes it the project's.
  if (field === "source_path") {
    return typeof value === "string" && value !== "" ? undefined : "must be the path of a file";
  }
  if (field === "source" && typeof value === "string" && !value.isWellFormed()) {
    return "must not hold a lone surrogate, which no file can store";
  }
  return RULES[field](value);
}

function sample(value: Json): string {
  if (typeof value === "string" && value.length > 80) return `${value.length} characters`;
  try {
    const text = stringifyExact(value);
    return text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text;
  } catch {
    return "a value too deep to show";
  }
}
