import * as z from "zod/mini";
import { type CommandLine, FORMS, PARSERS } from "../../runners/command/command_line.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";
import { DECLARED_KINDS, KINDS, type Permissions } from "../permissions/kinds.ts";
import { LIMITS } from "../product/limits.ts";
import { fitsIn } from "../text/clip.ts";
import { nearestTo } from "../text/nearest.ts";

// The types from which an entry's fields are built. Each message completes a sentence that starts
// with the field's name. None quotes a value, because the agent may not see an untrusted entry.

const MOST_SCOPES = 1_000;
/** An example's arguments lie two levels below the field. */
const DEEPEST = LIMITS.argumentDepth + 2;

export const flag = z.boolean("must be true or false");

export function text(demand: string, test: (value: string) => boolean): z.ZodMiniString<string> {
  return z.string(demand).check(z.refine((value) => value.isWellFormed() && test(value), demand));
}

export function textList(demand: string): z.ZodMiniType<string[]> {
  return z.array(text(demand, () => true), demand);
}

export function number(demand: string, test: (value: number) => boolean): z.ZodMiniType<number> {
  return z.number(demand).check(z.refine(test, demand));
}

export function oneOf<const T extends string>(choices: readonly T[]): z.ZodMiniType<T> {
  return z.enum(choices, `must be one of ${choices.join(", ")}`) as z.ZodMiniType<T>;
}

export const sourceText = z.string("must be text, or a list of lines").check(
  z.refine(
    (value) => fitsIn(value, LIMITS.sourceBytes),
    `must be within ${LIMITS.sourceBytes / 1e6} MB`,
  ),
);

export const projectPath = text(
  'must be a path in the project, with "/" and without ".."',
  isProjectPath,
);

export const jsonSchema = jsonObject("must be a JSON Schema object").check(storableJson());

const EXAMPLES = 'must be a list of {"arguments": {…}, "result": …}, with "result" optional';

export const examples = z.array(
  z.strictObject({
    arguments: jsonObject(`${EXAMPLES}, but an example has no "arguments" object`),
    result: z.optional(z.custom<Json>()),
  }, unknownKeyOr(EXAMPLES, ["arguments", "result"])),
  EXAMPLES,
).check(storableJson());

const COMMAND_LINE = "is written by toolkiln; remove it to have it read from the source again";
const word = text(COMMAND_LINE, () => true);

export const commandLine: z.ZodMiniType<CommandLine> = z.strictObject({
  parser: oneOf(PARSERS),
  parameters: z.array(
    z.strictObject({
      name: word,
      form: oneOf(FORMS),
      flag: z.optional(word),
      off: z.optional(word),
      of: z.optional(word),
    }, COMMAND_LINE),
    COMMAND_LINE,
  ),
  selector: z.optional(word),
}, COMMAND_LINE);

export const permissions = z.strictObject(
  Object.fromEntries(DECLARED_KINDS.map((kind) => {
    const { takes, help } = KINDS[kind].field!;
    const type = takes === "list"
      ? scopeList(kind)
      : z.boolean(`must have true or false as "${kind}"`);
    return [kind, z.optional(type).check(z.describe(help))];
  })),
  unknownKeyOr('must be an object, such as {"read": ["data"]}', DECLARED_KINDS),
) as z.ZodMiniType<Permissions>;

export function isProjectPath(path: string): boolean {
  return path.isWellFormed() && !/[\\\p{Cc}]|^[a-z]:/iu.test(path) &&
    path.split("/").every((step) => step !== "" && step !== "..");
}

/** A key is quoted only when it is too short and plain to carry a message of its own. */
export function describeUnknownKey(key: string, known: readonly string[]): string {
  const quoted = /^[\w$-]{1,32}$/.test(key) ? ` "${key}"` : "";
  const nearest = nearestTo(key, known);
  const hint = nearest ? `did you mean "${nearest}"?` : `the fields are ${known.join(", ")}`;
  return `unknown field${quoted} (${hint})`;
}

function scopeList(kind: string): z.ZodMiniType<string[]> {
  const demand = `must have as "${kind}" a list of up to 1,000 non-empty, one-line strings`;
  const scope = text(demand, (value) => /^\P{Cc}{1,4096}$/u.test(value));
  return z.array(scope, demand).check(z.refine((list) => list.length <= MOST_SCOPES, demand));
}

function jsonObject(demand: string): z.ZodMiniType<JsonObject> {
  return z.custom<JsonObject>(isJsonObject, demand).check(z.meta({ type: "object" }));
}

function unknownKeyOr(demand: string, known: readonly string[]): { error: z.core.$ZodErrorMap } {
  return {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `has an ${describeUnknownKey(issue.keys[0], known)}`
        : demand,
  };
}

function storableJson(): z.core.$ZodCheck<unknown> {
  return z.superRefine((value: unknown, context) => {
    const message = findUnstorable(value, DEEPEST);
    if (message) context.addIssue(message);
  });
}

function findUnstorable(value: unknown, levels: number): string | undefined {
  if (typeof value === "number" && !Number.isFinite(value)) return "must hold only finite numbers";
  if (typeof value !== "object" || value === null) return undefined;
  if (levels === 0) return `must not be nested more than ${LIMITS.argumentDepth} levels deep`;
  for (const member of Object.values(value)) {
    const fault = findUnstorable(member, levels - 1);
    if (fault) return fault;
  }
}
