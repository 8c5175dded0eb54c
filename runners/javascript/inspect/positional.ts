import type { Function as FunctionNode, Identifier, Node } from "@babel/types";
import { Failure } from "../../../lib/errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../../lib/json/exact.ts";
import { findEntry, isFunction } from "./entry.ts";
import { literalValue } from "./literals.ts";
import { nodesOf, type Tool } from "./parse.ts";
import { referencesTo } from "./references.ts";
import { type Found, nameOf, scopesOf } from "./scope.ts";
import { emptyShape, schemaOf, typeOf } from "./shapes.ts";
import { Types } from "./types.ts";

const CONTEXT = /^_*(context|ctx)$/;

/** Names the argument that each of the entry point's parameters gets. Null stands for the context. */
export function argumentOrder({ files, entry, entryPoint }: Tool): (string | null)[] {
  const { node } = findEntry(scopesOf(files).get(entry)!, entryPoint);
  const names = isFunction(node)
    ? parametersOf(node).map(({ target }) => nameOf(target) ?? "")
    : [];
  return names.map((name) => CONTEXT.test(name) ? null : name);
}

function parametersOf(node: FunctionNode): { target: Node; initial?: Node; optional: boolean }[] {
  return node.params.filter((parameter) => nameOf(parameter) !== "this").map((parameter) =>
    parameter.type === "AssignmentPattern"
      ? { target: parameter.left, initial: parameter.right, optional: true }
      : { target: parameter, optional: "optional" in parameter && parameter.optional === true }
  );
}

/**
 * Tells whether an entry point expects one parameter for each argument. Throws if it does, but a
 * parameter that it needs is none of the schema's properties.
 */
export function takesPositional({ node }: Found, name: string, schema: JsonObject): boolean {
  if (!isFunction(node)) return false;
  const declared = isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
  const parameters = parametersOf(node);
  const written = parameters.map(({ target }) => nameOf(target) ?? "");
  const [first, second] = written;
  if (!first || declared.length === 0) return false;
  const positional = isTypedAsValue(parameters[0].target) ||
    (second !== undefined && !CONTEXT.test(second) && declared.includes(second)) ||
    isUsedAsValue(node, first, declared);
  if (!positional) return false;
  const isGiven = (each: string, index: number): boolean =>
    declared.includes(each) || CONTEXT.test(each) || (index > 0 && parameters[index].optional);
  if (written.every(isGiven)) return true;
  throw new Failure(
    `${name}(${written.map((each) => each || "…").join(", ")}) gets each argument by its name, ` +
      `and the schema has ${declared.slice(0, 20).join(", ")}. Make the names agree.`,
  );
}

/** Infers the schema of an entry point that has one parameter for each argument, if it is one. */
export function inferPositional({ node, doc, scope }: Found): JsonObject | undefined {
  if (!isFunction(node) || node.typeParameters) return undefined;
  const parameters = parametersOf(node).filter(({ target }) => !CONTEXT.test(nameOf(target) ?? ""));
  if (parameters.some(({ target }) => target.type !== "Identifier")) return undefined;
  const types = new Types();
  const shape = emptyShape();
  for (const { target, initial, optional } of parameters) {
    const name = nameOf(target)!;
    const tag = doc?.parameters.find(({ path }) => path === name);
    const annotation = (target as Identifier).typeAnnotation ?? doc?.typeOf(name);
    const value = literalValue(initial ?? null) ?? undefined;
    shape.properties.set(name, {
      ...annotation
        ? types.schema(annotation, { scope, path: name })
        : value !== undefined && { type: typeOf(value) },
      ...value !== undefined && { default: value },
      ...tag?.text && { description: tag.text },
    });
    if (!optional && !tag?.optional) shape.required.add(name);
  }
  const [[name, first] = []] = shape.properties;
  if (!name || !first) return undefined;
  // A sole parameter that may be an object stands for all the arguments.
  const isValue = [first.anyOf ?? first].flat()
    .every((one) => isJsonObject(one) && (one.type ?? one.enum ?? "object") !== "object");
  if (parameters.length === 1 && !isValue && !isUsedAsValue(node, name, [name])) return undefined;
  const schema = schemaOf({ ...shape, rest: false });
  const { definitions } = types;
  return definitions.size > 0 ? { ...schema, $defs: Object.fromEntries(definitions) } : schema;
}

/** Tells whether a parameter's type is one that the arguments object can never have. */
function isTypedAsValue(parameter: Node): boolean {
  const annotation = "typeAnnotation" in parameter ? parameter.typeAnnotation : undefined;
  return annotation?.type === "TSTypeAnnotation" &&
    /^TS((String|Number|Boolean|BigInt)Keyword|(Array|Tuple)Type)$/.test(
      annotation.typeAnnotation.type,
    );
}

/** Tells whether every use of a parameter would make sense only for one argument's value. */
function isUsedAsValue({ body }: FunctionNode, name: string, declared: string[]): boolean {
  const valueUses = new Set(
    nodesOf(body).flatMap((node): Node[] => {
      if (node.type === "TemplateLiteral") return node.expressions;
      if (node.type === "BinaryExpression" && /^[-+*/%<>]/.test(node.operator)) {
        return [node.left, node.right];
      }
      // `text.length` or `items.map`, where the parameter is named for a declared argument.
      if (node.type !== "MemberExpression" || !declared.includes(name)) return [];
      const key = nameOf(node.property, node.computed) ?? "";
      const ofValue = (key in String.prototype || key in Array.prototype) && !(key in {});
      return ofValue && !declared.includes(key) ? [node.object] : [];
    }),
  );
  // Any other use may unpack it, or belong to another variable of that name.
  const uses = referencesTo(body, name);
  return uses.length > 0 && uses.every((use) => valueUses.has(use));
}
