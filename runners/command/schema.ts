import { canonicalJson } from "../../lib/json/digest.ts";
import type { JsonObject } from "../../lib/json/exact.ts";
import type { Inspection } from "../runner.ts";
import { type CommandLine, type Parameter, PLAIN_SCHEMA, STDIN_SCHEMA } from "./command_line.ts";

export type DeclaredParameter = Parameter & { schema: JsonObject; required?: boolean };

/** What a program's source tells its parser. */
export interface ParserOutline {
  parser: CommandLine["parser"];
  description?: string;
  parameters: DeclaredParameter[];
  /** The help of each subcommand that can be run, by its words. */
  commands?: Record<string, string>;
  commandRequired?: boolean;
  /** The program accepts words that its parser does not name. */
  takesOtherWords?: boolean;
  readsStdin: boolean;
}

/** Inspects a command. Without an `outline`, its parser is unknown. */
export function inspectCommand(outline?: ParserOutline, written?: JsonObject): Inspection {
  if (!outline) return { callStyle: "command", schema: written ?? PLAIN_SCHEMA };
  const { parser, commands = {} } = outline;
  const declared = withDistinctNames(outline.parameters);
  const selector = Object.keys(commands).length === 0
    ? undefined
    : freeName("command", (name) => declared.some((one) => one.name === name));
  const parameters = declared.map(({ schema: _, required: __, ...parameter }) => parameter);
  return {
    callStyle: "command",
    schema: written ?? schemaOf({ ...outline, parameters: declared }, selector),
    commandLine: { parser, parameters, ...selector && { selector } },
  };
}

function schemaOf(outline: ParserOutline, selector?: string): JsonObject {
  const { parameters, commands = {}, description } = outline;
  const properties = new Map<string, JsonObject>();
  const required = parameters.filter((one) => one.required && !one.of).map(({ name }) => name);
  if (selector) {
    const help = Object.entries(commands).map(([name, text]) => text ? `${name}: ${text}` : name);
    const choices = Object.keys(commands);
    properties.set(selector, { type: "string", enum: choices, description: help.join("\n") });
    if (outline.commandRequired) required.unshift(selector);
  }
  for (const [name, uses] of Map.groupBy(parameters, ({ name }) => name)) {
    properties.set(name, uses[0].of ? mergeUses(uses) : uses[0].schema);
  }
  const { args } = PLAIN_SCHEMA.properties as Record<string, JsonObject>;
  if (outline.takesOtherWords) properties.getOrInsert("args", { ...args, description: OTHERS });
  if (outline.readsStdin) properties.getOrInsert("stdin", STDIN_SCHEMA);
  return {
    type: "object",
    ...description && { description },
    properties: Object.fromEntries(properties),
    ...required.length > 0 && { required },
    additionalProperties: false,
  };
}

const OTHERS = "Further words of its command line";

/** Many clients take no `oneOf` at a schema's root, so all subcommands share one set of arguments. */
function mergeUses(uses: DeclaredParameter[]): JsonObject {
  const shapes = uses.map(({ schema: { description: _, ...shape } }) => shape);
  const distinct = [...new Map(shapes.map((shape) => [canonicalJson(shape), shape])).values()];
  const lines = [...Map.groupBy(uses, ({ schema }) => schema.description)].map(([text, same]) => {
    const commands = same.map(({ of, required }) => required ? `${of} (required)` : of);
    return `For ${commands.join(", ")}${text ? `: ${text}` : ""}`;
  });
  return {
    ...distinct.length > 1 ? { anyOf: distinct } : distinct[0],
    description: lines.join("\n"),
  };
}

/** Two parameters share a name only if no command line can have both. */
function withDistinctNames(parameters: DeclaredParameter[]): DeclaredParameter[] {
  const isWithin = (inner = "", outer = ""): boolean =>
    `${inner} `.startsWith(`${outer} `) || !outer;
  const named: DeclaredParameter[] = [];
  for (const parameter of parameters) {
    const isTaken = (name: string): boolean =>
      name === "stdin" ||
      named.some(({ name: other, of }) =>
        other === name && (isWithin(of, parameter.of) || isWithin(parameter.of, of))
      );
    named.push({ ...parameter, name: freeName(parameter.name, isTaken) });
  }
  return named;
}

function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  return isTaken(wanted) ? freeName(`${wanted}_`, isTaken) : wanted;
}
