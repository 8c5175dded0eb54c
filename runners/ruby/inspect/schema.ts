import { Failure } from "../../../lib/errors/failure.ts";
import { type Json, type JsonObject, parseExact } from "../../../lib/json/exact.ts";
import type { Method, Parameter } from "./outline.ts";
import { schemaOfTypes, type Tag, tagsOf } from "./yard.ts";

export function cannotInfer(why: string): Failure {
  return new Failure(
    `The schema cannot be inferred: ${why}. Give an "input_schema", or use keyword parameters ` +
      `with comments such as \`# @param count [Integer] How many\`.`,
  );
}

/** The schema of a method whose parameters are filled by name. */
export function inferSchema({ name: method, parameters, comment }: Method): JsonObject {
  const tags = tagsOf(comment);
  const named = parameters.filter(({ kind }) => kind !== "keywords");
  if (named.some(({ name }) => name === undefined) || named.length === 0 && parameters.length > 0) {
    throw cannotInfer(`${method} does not name its parameters`);
  }
  const properties = named.map((one) => [one.name!, propertyOf(one, tags.get(one.name!))]);
  const required = named.filter(({ optional }) => !optional).map(({ name }) => name!);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    ...(named.length === parameters.length && { additionalProperties: false }),
  };
}

function propertyOf(parameter: Parameter, tag?: Tag): JsonObject {
  const { name, type } = parameter;
  let schema: JsonObject | undefined;
  if (tag?.types) {
    schema = schemaOfTypes(type === "null" ? `${tag.types}, nil` : tag.types);
    if (!schema) throw cannotInfer(`${name} is a ${tag.types}, which JSON does not have`);
  } else if (type && type !== "null") schema = { type };
  else throw cannotInfer(`nothing tells the type of ${name}`);
  const fallback = defaultOf(parameter);
  return {
    ...schema,
    ...(tag?.description && { description: tag.description }),
    ...(fallback !== undefined && { default: fallback }),
  };
}

function defaultOf({ type, text }: Parameter): Json | undefined {
  if (type === "string" || text === undefined) return text;
  const literal = text.replaceAll("_", "");
  return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(literal) ? parseExact(literal) : undefined;
}
