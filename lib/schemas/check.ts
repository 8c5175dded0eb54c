import { fitsIn } from "../text/clip.ts";
import { Failure } from "../errors/failure.ts";
import { type JsonObject, stringifyExact } from "../json/exact.ts";
import { dialectOf } from "./structure/dialect.ts";
import { referencesOf } from "./structure/references.ts";
import { shapeOf } from "./structure/shape.ts";
import { compileValidator, isLarge } from "./validator.ts";

const MOST_BYTES = 1_000_000;
const COMPILE_MS = 10_000;

/** Refuses a schema that is not fit to save, and leaves its validator compiled. */
export async function checkSchema(
  schema: JsonObject,
  role: "input_schema" | "output_schema",
): Promise<void> {
  try {
    await check(schema, role === "input_schema");
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`The ${role} cannot be used. ${error.message}`, { code: error.code });
  }
}

async function check(schema: JsonObject, isInput: boolean): Promise<void> {
  if (!fitsIn(stringifyExact(schema), MOST_BYTES)) {
    throw new Failure(`It is past the limit of ${MOST_BYTES / 1e6} MB. Simplify it.`, {
      code: "over_limit",
    });
  }
  if (isInput && !hasObjectRoot(schema)) {
    throw new Failure(
      'Arguments are an object, so its root needs "type": "object", with each argument under ' +
        `"properties"; found ${"type" in schema ? stringifyExact(schema.type) : "no type"}.`,
    );
  }
  const references = referencesOf(schema);
  await checkKeywords(schema);
  const validate = await compileValidator(schema);
  if (!isLarge(references)) return;
  // A large schema's faults show only when a thread compiles it, which happens on first use.
  const deadline = new AbortController();
  const slow = new Failure(`It takes over ${COMPILE_MS / 1000} s to apply. Simplify it.`, {
    code: "over_limit",
  });
  const timer = setTimeout(() => deadline.abort(slow), COMPILE_MS);
  try {
    await validate(null, () => deadline.signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Generators of schemas often leave the root's type to a reference or to its alternatives. */
function hasObjectRoot(root: JsonObject): boolean {
  if ("type" in root) return [root.type].flat().includes("object");
  return ["properties", "$ref", "allOf", "anyOf", "oneOf"].some((keyword) => keyword in root) &&
    shapeOf(root).types.has("object");
}

async function checkKeywords(schema: JsonObject): Promise<void> {
  const dialect = dialectOf(schema);
  const { metaProblems } = await import("./ajv/compile.ts");
  const problems = metaProblems(schema, dialect);
  if (problems.length === 0) return;
  throw new Failure(`It is not valid JSON Schema ${dialect}:\n- ${problems.join("\n- ")}`);
}
