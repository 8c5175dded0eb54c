import { Failure } from "../../../lib/errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../../lib/json/exact.ts";
import { didYouMean } from "../../../lib/text/nearest.ts";
import { inspectCommand } from "../../command/schema.ts";
import type { CallStyle, Inspection, InspectOptions, Program } from "../../runner.ts";
import { type Definitions, type Method, type Parameter, readDefinitions } from "./outline.ts";
import { cannotInfer, inferSchema } from "./schema.ts";
import { tagsOf } from "./yard.ts";

export async function inspect(program: Program, options: InspectOptions): Promise<Inspection> {
  const { entryPoint } = program;
  if (program.callStyle === "script") {
    throw new Failure(`A Ruby tool's "call_style" is "keywords", "object" or "command".`);
  }
  const definitions = await readDefinitions(program, options.interpreter);
  const { methods } = definitions;
  const method = methods.findLast((method) => nameOf(method) === entryPoint);
  const mayBeCommand = !program.callStyle && !options.schema && entryPoint === "main";
  if (program.callStyle === "command" || (mayBeCommand && isCommand(method, definitions))) {
    return { ...inspectCommand(undefined, options.schema), isLibrary: !definitions.doesWork };
  }
  if (!method && !definesIndirectly(entryPoint, definitions)) {
    throw missingEntryPoint(entryPoint, methods);
  }

  const callStyle = program.callStyle ?? chooseStyle(method, options.schema);
  if (method && callStyle === "object") checkTakesObject(method);
  if (options.schema) return { callStyle, schema: options.schema };
  if (!method) throw cannotInfer(`${entryPoint} has no \`def\` of its own`);
  if (callStyle === "object" && method.parameters.length > 0) {
    throw cannotInfer(`${entryPoint} takes all its arguments as one Hash`);
  }
  return { callStyle, schema: inferSchema(method) };
}

/** A command does its work as it loads, and any `main` gets its input from the command line. */
function isCommand(main: Method | undefined, definitions: Definitions): boolean {
  if (!definitions.doesWork) return false;
  if (!main) return !definesIndirectly("main", definitions);
  const takesWords = ({ name, kind }: Parameter): boolean =>
    kind === "rest" || (kind === "positional" && /^arg[vs]$/.test(name ?? ""));
  return definitions.readsCommandLine && main.parameters.every(takesWords);
}

function nameOf({ owner, name }: Method): string {
  return owner ? `${owner}.${name}` : name;
}

/** A method can also come from an alias, from `define_method` or from an included module. */
function definesIndirectly(entryPoint: string, { methods, aliases, mixins }: Definitions): boolean {
  return aliases.includes(entryPoint) ||
    methods.some(({ name, owner }) => name === entryPoint && mixins.includes(owner));
}

function missingEntryPoint(entryPoint: string, methods: Method[]): Failure {
  const names = [...new Set(methods.map(nameOf))];
  const found = names.length > 0 ? ` It defines ${names.slice(0, 20).join(", ")}.` : "";
  return new Failure(
    `The source defines no method "${entryPoint}".${found}${didYouMean(entryPoint, names)} ` +
      `Define \`def ${entryPoint}(name:)\` with a keyword for each argument, or set "entry_point".`,
  );
}

/** The first positional parameter gets the whole object, unless one is named after an argument. */
function chooseStyle(method?: Method, schema?: JsonObject): CallStyle {
  const [first, ...others] = method?.parameters ?? [];
  if (first?.kind !== "positional") return "keywords";
  const name = first.name ?? "";
  if (schema) {
    const properties = isJsonObject(schema.properties) ? schema.properties : {};
    const byName = [first, ...others].some((one) => Object.hasOwn(properties, one.name ?? ""));
    const needsMore = others.some(({ kind, optional }) => kind !== "positional" || !optional);
    return byName || needsMore ? "keywords" : "object";
  }
  if (others.length > 0) return "keywords";
  const types = tagsOf(method!.comment).get(name)?.types;
  const isValue = types
    ? !/\b(Hash|Object)\b/.test(types)
    : !/^(|null|object)$/.test(first.type ?? "");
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
