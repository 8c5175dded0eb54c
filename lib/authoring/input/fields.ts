import {
  type Entry,
  FIELD_NAMES,
  type FieldName,
  FIELDS,
  findFieldProblem,
  INPUT_FIELDS,
} from "../../catalog/entry.ts";
import { describeUnknownKey } from "../../catalog/field_types.ts";
import { joinLines } from "../../catalog/stored.ts";
import { Failure } from "../../errors/failure.ts";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  parseExact,
  stringifyExact,
} from "../../json/exact.ts";
import { shorten } from "../../text/plain_text.ts";

export interface SentFields {
  fields: Partial<Entry>;
  /** The optional fields that were sent as null. */
  cleared: FieldName[];
  /** The source came as `code` or `codePath`, so diy-tools-mcp's conventions apply. */
  diy: boolean;
  /** diy-tools-mcp's `returns`, if it was sent without a description to append it to. */
  returns?: string;
}

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const DIY_SPELLINGS = new Map<string, FieldName>([
  ["code", "source"],
  ["codePath", "source_path"],
  ["parameters", "input_schema"],
  ["entryPoint", "entry_point"],
  ["timeout", "timeout_ms"],
]);
const MOST_PROBLEMS = 20;

/** Reads an entry, or some of its fields, as an agent sends them. It applies no defaults. */
export function readFields({ returns = "", ...input }: JsonObject): SentFields {
  const values = new Map<FieldName, { key: string; value: Json }>();
  const has = (field: FieldName): boolean => (values.get(field)?.value ?? null) !== null;
  const problems: string[] = [];
  for (const [key, sent] of Object.entries(input)) {
    if (problems.length >= MOST_PROBLEMS) break;
    if (sent === undefined) continue;
    const field = DIY_SPELLINGS.get(key) ?? INPUT_FIELDS.find((name) => name === key);
    if (!field) {
      problems.push(describeStrayKey(key));
      continue;
    }
    const value = decode(key, field, sent);
    if (!has(field)) values.set(field, { key, value });
    else if (value !== null) {
      const first = values.get(field)?.key;
      problems.push(`"${first}" and "${key}" are the same field. Send only "${field}".`);
    }
    const problem = findProblem(field, value);
    if (problem) problems.push(`"${key}" ${problem}; found ${sample(sent)}.`);
  }

  if (has("source") && has("source_path")) {
    const [code, path] = [values.get("source")?.key, values.get("source_path")?.key];
    problems.push(`Send either "${code}" or "${path}", not both.`);
  } else if (values.get("source")?.value === null && !has("source_path")) {
    problems.push('"source" cannot be cleared. Send the code, or a "source_path".');
  }
  if (returns !== null && typeof returns !== "string") {
    problems.push(`"returns" must be text; found ${sample(returns)}.`);
  }
  if (problems.length > 1) {
    throw new Failure(`Fix these and send it again:\n- ${problems.join("\n- ")}`);
  }
  if (problems.length > 0) throw new Failure(problems[0]);

  const given = [...values].filter(([field]) => has(field));
  const fields: Partial<Entry> = Object.fromEntries(
    given.map(([name, { value }]) => [name, value]),
  );
  const cleared = [...values.keys()].filter((field) => !has(field) && field !== "language");
  const diy = typeof (input.code ?? input.codePath) === "string";
  if (!returns) return { fields, cleared, diy };
  if (!fields.description) return { fields, cleared, diy, returns: String(returns) };
  fields.description = withReturns(fields.description, String(returns));
  return { fields, cleared, diy };
}

/** Appends diy-tools-mcp's `returns` to a description, in place of an earlier one. */
export function withReturns(description: string, returns: string): string {
  const whole = `${description.replace(/\n\nReturns: .*$/, "")}\n\nReturns: ${returns}`;
  const problem = findFieldProblem("description", whole);
  if (!problem) return whole;
  throw new Failure(`With "returns" appended, "description" ${problem}. Shorten them.`);
}

function describeStrayKey(key: string): string {
  return FIELD_NAMES.some((name) => name === key)
    ? `"${key}" is written by toolkiln. Leave it out.`
    : `There is an ${describeUnknownKey(key, INPUT_FIELDS)}.`;
}

/** Undoes what clients and the older spelling do to a value. */
function decode(key: string, field: FieldName, sent: Json): Json {
  if (field === "source") return joinLines(sent);
  if (field === "language" && sent === "node") return "javascript";
  let value = sent;
  // Some clients send every value as its JSON text.
  if (typeof sent === "string" && !["string", "enum"].includes(FIELDS[field].type.def.type)) {
    try {
      value = parseExact(sent);
    } catch {
      // The field's own check says what it takes.
    }
  }
  return key === "parameters" && isJsonObject(value) ? { $schema: DRAFT_07, ...value } : value;
}

function findProblem(field: FieldName, value: Json): string | undefined {
  if (value === null && field !== "name" && field !== "description") return undefined;
  // A path may be sent as absolute. `checkSourcePath` makes it relative to the project.
  if (field === "source_path") {
    return typeof value === "string" && value !== "" ? undefined : "must be the path of a file";
  }
  if (field === "source" && typeof value === "string" && !value.isWellFormed()) {
    return "must not hold a lone surrogate, which no file can store";
  }
  return findFieldProblem(field, value);
}

function sample(value: Json): string {
  if (typeof value === "string" && value.length > 80) return `${value.length} characters`;
  try {
    return shorten(stringifyExact(value), 200);
  } catch {
    return "a value too deep to show";
  }
}
