import type { Tool } from "@modelcontextprotocol/server";
import { headOf } from "../text/clip.ts";
import { Failure } from "../errors/failure.ts";
import { type Json, type JsonObject, stringifyExact } from "../json/exact.ts";
import { didYouMean } from "../text/nearest.ts";

/** Every argument of the built-ins that take no entry. */
export interface BuiltinArguments {
  name: string;
  revision?: number;
  verbose?: boolean;
  query?: string;
  limit?: number;
  offset?: number;
  arguments?: Json;
}

/** Each reads a value, also from the string that many clients send in its place. */
const KINDS: Record<string, { wanted: string; read(value: Json): Json | undefined }> = {
  string: { wanted: "a string", read: (value) => typeof value === "string" ? value : undefined },
  integer: {
    wanted: "a whole number, 0 or more",
    read: (value) => /^"?\d{1,15}"?$/.test(stringifyExact(value)) ? Number(value) : undefined,
  },
  boolean: {
    wanted: "true or false",
    read: (value) =>
      /^"?(true|false)"?$/.test(stringifyExact(value)) ? String(value) === "true" : undefined,
  },
  // The kiln decodes and checks a tool's own arguments.
  object: { wanted: "an object", read: (value) => value },
};

/** Checks `sent` against a built-in's flat schema, which is too simple to load a validator for. */
export function builtinArguments({ name, inputSchema }: Tool, sent: JsonObject): BuiltinArguments {
  const fields = inputSchema.properties as Record<string, { type: string }>;
  const names = Object.keys(fields);
  const read: Record<string, unknown> = {};
  const problems = [];
  for (const [key, value] of Object.entries(sent).slice(0, 20)) {
    if (!names.includes(key)) {
      problems.push(`${shown(key)} is not an argument.${didYouMean(key, names)}`);
    } else if (value !== null) {
      const kind = KINDS[fields[key].type];
      read[key] = kind.read(value);
      if (read[key] === undefined) {
        problems.push(`"${key}" must be ${kind.wanted}, but it is ${shown(value)}.`);
      }
    }
  }
  for (const key of inputSchema.required ?? []) {
    if (!(key in read)) problems.push(`"${key}" is missing.`);
  }
  if (!problems.length) return read as unknown as BuiltinArguments;
  throw new Failure(`${problems.join(" ")} ${name} takes: ${names.join(", ")}.`);
}

function shown(value: Json): string {
  return headOf(stringifyExact(value), 100);
}
