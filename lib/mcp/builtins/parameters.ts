import type { Tool as Definition } from "@modelcontextprotocol/server";
import * as z from "zod";
import { Failure } from "../../errors/failure.ts";
import { type Json, type JsonObject, stringifyExact } from "../../json/exact.ts";
import { headOf } from "../../text/clip.ts";
import { didYouMean } from "../../text/nearest.ts";

/** The arguments of a built-in: the schema that clients are shown, and the check of a call. */
export interface Parameters<Arguments> {
  schema: Definition["inputSchema"];
  parse(sent: JsonObject, builtin: string): Arguments;
}

const MOST_PROBLEMS = 20;

export const text = z.string("a string");

// Many clients send every value as a string.
export const wholeNumber = z.preprocess(
  (value) => typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value,
  z.int("a whole number, 0 or more").refine((value) => value >= 0, "a whole number, 0 or more"),
);

export const flag = z.preprocess(
  (value) => value === "true" || (value === "false" ? false : value),
  z.boolean("true or false"),
);

/** Derives the type, the check and the advertised schema of the arguments from their shape. */
export function parameters<Shape extends z.ZodRawShape>(
  shape: Shape,
): Parameters<z.output<z.ZodObject<Shape>>> {
  const names = Object.keys(shape);
  const object = z.object(shape);
  return {
    schema: advertise(object),
    parse(sent, builtin) {
      // Some models fill every optional argument, with null where they have no value.
      const given = Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
      const { data, error } = object.safeParse(given);
      const issues =
        error?.issues.map(({ path, message }) => ({ key: String(path[0]), message })) ?? [];
      const problems = [
        ...Object.keys(sent).filter((key) => !names.includes(key)).slice(0, MOST_PROBLEMS)
          .map((key) => `${excerpt(key)} is not an argument.${didYouMean(key, names)}`),
        ...issues.filter(({ key }) => key in given)
          .map(({ key, message }) =>
            `"${key}" must be ${message}, but it is ${excerpt(given[key])}.`
          ),
        ...issues.filter(({ key }) => !(key in given)).map(({ key }) => `"${key}" is missing.`),
      ];
      if (data && problems.length === 0) return data;
      throw new Failure(`${problems.join(" ")} ${builtin} takes: ${names.join(", ")}.`);
    },
  };
}

/** For an entry, which the core checks, because it also takes the spelling of diy-tools-mcp. */
export function entryParameters(
  properties: JsonObject,
  required: string[],
): Parameters<JsonObject> {
  const schema = { type: "object", properties, required } as Definition["inputSchema"];
  return { schema, parse: (sent) => sent };
}

/** Leaves out what zod adds by itself, which would cost tokens and tell a model nothing. */
function advertise(object: z.ZodObject): Definition["inputSchema"] {
  const { properties, required } = z.toJSONSchema(object, {
    override({ jsonSchema }): void {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { type: "object", properties, ...(required && { required }) } as Definition["inputSchema"];
}

function excerpt(value: Json): string {
  return headOf(stringifyExact(value), 100);
}
