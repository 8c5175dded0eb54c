import { Failure } from "../../lib/errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../lib/json/exact.ts";
import { didYouMean } from "../../lib/text/nearest.ts";
import type { CallStyle, Inspect, Inspection, Program } from "../runner.ts";
import { type Method, methodsOf } from "./outline.ts";
import { cannotInfer, inferSchema } from "./schema.ts";
import { tagsOf } from "./yard.ts";

export async function inspect(program: Program, options: Inspect): Promise<Inspection> {
  const { entryPoint } = program;
  if (program.callStyle === "script") {
    throw new Failure(`A Ruby tool's "call_style" is "keywords" or "object", not "script".`);
  }
  const methods = await methodsOf(program, options.interpreter);
  const method = methods.findLast((method) => nameOf(method) === entryPoint);
  if (!method && !definesIndirectly(program, methods)) throw missing(entryPoint, methods);

  const callStyle = program.callStyle ?? styleOf(method, options.schema);
  if (method && callStyle === "object") checkTakesObject(method);
  const found = { callStyle, ...method?.calledAt && { calledAt: method.calledAt } };
  if (options.schema) return { ...found, schema: options.schema };
  if (!method) throw cannotInfer(`${entryPoint} has no \`def\` of its own`);
  if (callStyle === "object" && method.parameters.length > 0) {
    throw cannotInfer(`${entryPoint} takes all its arguments as one Hash`);
  }
  return { ...found, schema: inferSchema(method) };
}

function nameOf({ owner, name }: Method): string {
  return owner ? `${owner}.${name}` : name;
}

/** By an alias, `define_method`, or a module that the top level includes. */
function definesIndirectly({ source, entryPoint }: Program, methods: Method[]): boolean {
  const word = RegExp.escape(entryPoint);
  if (new RegExp(`\\b(alias|alias_method|define_method)[ (]+:?${word}\\b`).test(source)) {
    return true;
  }
  return methods.some(({ name, owner }) =>
    name === entryPoint && new RegExp(`^(include|extend)[ (]+${owner}\\b`, "m").test(source)
  );
}

function missing(entryPoint: string, methods: Method[]): Failure {
  const names = [...new Set(methods.map(nameOf))];
  const found = names.length > 0 ? ` It defines ${names.slice(0, 20).join(", ")}.` : "";
  return new Failure(
    `The source defines no method "${entryPoint}".${found}${didYouMean(entryPoint, names)} ` +
      `Define \`def ${entryPoint}(name:)\` with a keyword for each argument, or set "entry_point".`,
  );
}

/** A lone positional parameter gets the whole object, unless it is named after an argument. */
function styleOf(method?: Method, schema?: JsonObject): CallStyle {
  const [only, ...others] = method?.parameters ?? [];
  if (only?.kind !== "positional" || others.length > 0) return "keywords";
  const name = only.name ?? "";
  if (schema) {
    const { properties } = schema;
    return isJsonObject(properties) && Object.hasOwn(properties, name) ? "keywords" : "object";
  }
  const types = tagsOf(method!.comment).get(name)?.types;
  const isValue = types
    ? !/\b(Hash|Object)\b/.test(types)
    : !/^(|null|object)$/.test(only.type ?? "");
  return isValue ? "keywords" : "object";
}

function checkTakesObject({ name, parameters }: Method): void {
  const required = parameters.filter(({ optional }) => optional === false);
  const takesOne = parameters.some(({ kind }) => kind === "positional" || kind === "rest");
  const fits = takesOne && required.length <= 1 && required[0]?.kind !== "keyword";
  if (fits || parameters.length === 0) return;
  throw new Failure(
    `With "call_style": "object", ${name} must take one positional parameter. Change its ` +
      `signature, or set "call_style" to "keywords".`,
  );
}
