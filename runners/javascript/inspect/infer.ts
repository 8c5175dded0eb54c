import type { Function as FunctionNode, ObjectPattern } from "@babel/types";
import type { JsonObject } from "../../../lib/json/exact.ts";
import { isFunction } from "./entry.ts";
import type { Doc } from "./jsdoc.ts";
import { literalValue } from "./literals.ts";
import { nodesOf } from "./parse.ts";
import { readsArguments, referencesTo } from "./references.ts";
import { type Found, nameOf } from "./scope.ts";
import { emptyShape, schemaOf, type Shape, shapeOf, typeOf } from "./shapes.ts";
import { Types } from "./types.ts";
import { uninferable } from "./uninferable.ts";

const NO_ARGUMENTS = { type: "object", properties: {} };

/** Finds the pattern of `const { a } = args`, where that is the only use of the parameter. */
function patternInBody({ body }: FunctionNode, name: string): ObjectPattern | undefined {
  if (body.type !== "BlockStatement" || referencesTo(body, name).length !== 1) return undefined;
  return body.body
    .flatMap((statement) => statement.type === "VariableDeclaration" ? statement.declarations : [])
    .flatMap(({ id, init }) =>
      id.type === "ObjectPattern" && init && nameOf(init) === name ? id : []
    )
    .at(0);
}

/** Adds what destructuring tells: defaults, and the types of properties that have only those. */
function applyPattern(pattern: ObjectPattern, shape: Shape): void {
  for (const property of pattern.properties) {
    if (property.type === "RestElement") {
      shape.rest ??= true;
      continue;
    }
    const name = nameOf(property.key, property.computed);
    if (name === undefined) throw uninferable("a key of the first parameter is computed");
    const initial = property.value.type === "AssignmentPattern" ? property.value.right : null;
    const value = literalValue(initial);
    let schema = shape.properties.get(name);
    if (!schema && shape.rest !== undefined) continue;
    if (!schema && (value === undefined || value === null)) {
      throw uninferable(`"${name}" has no type, and no default that shows one`);
    }
    schema ??= { type: typeOf(value!) };
    shape.properties.set(name, value === undefined ? schema : { ...schema, default: value });
    if (initial) shape.required.delete(name);
  }
}

/** In TypeScript, `@param args.name text` and `@param name text` describe a typed property. */
function applyDescriptions({ parameters }: Doc, shape: Shape): void {
  for (const { path, text } of parameters) {
    const name = path.replace(/^[^.]*\./, "");
    const schema = shape.properties.get(name);
    if (schema && text) shape.properties.set(name, { description: text, ...schema });
  }
}

/** JSDoc is not checked by anything, so the code may read more than it lists. */
function checkReads({ body }: FunctionNode, name: string, shape: Shape): void {
  for (const node of nodesOf(body)) {
    if (!("computed" in node && "object" in node) || nameOf(node.object) !== name) continue;
    const key = nameOf(node.property, node.computed);
    if (key === undefined || shape.properties.has(key) || key in Object.prototype) continue;
    throw uninferable(`the code reads ${name}.${key}, which its type does not have`);
  }
}

/** Infers the schema of the arguments that an entry point takes. */
export function inferSchema({ node, doc, scope }: Found): JsonObject {
  if (!isFunction(node)) throw uninferable("the entry point is not written as a plain function");
  const [first] = node.params.filter((parameter) => nameOf(parameter) !== "this");
  if (!first) {
    if (!readsArguments(node)) return NO_ARGUMENTS;
    throw uninferable("the entry point reads `arguments`");
  }
  const parameter = first.type === "AssignmentPattern" ? first.left : first;
  if (parameter.type !== "Identifier" && parameter.type !== "ObjectPattern") {
    throw uninferable("the first parameter must be the one object that holds all arguments");
  }
  const name = nameOf(parameter);
  const pattern = name ? patternInBody(node, name) : parameter as ObjectPattern;
  const annotation = parameter.typeAnnotation ?? doc?.firstParameter();
  const types = new Types();
  // A function's own type parameter could be mistaken for a type of the same name.
  if (node.typeParameters) throw uninferable("the entry point is generic");
  const declared = annotation &&
    types.expanded(types.schema(annotation, { scope, path: name ?? "args" }));
  const vague = !declared || Object.keys(declared).length === 0 ||
    (!parameter.typeAnnotation && !declared.properties && declared.type === "object" &&
      !declared.additionalProperties);
  if (vague && !pattern) {
    if (referencesTo(node.body, name!).length === 0) return NO_ARGUMENTS;
    throw uninferable(`the parameter "${name}" has no type that lists its properties`);
  }
  const shape = vague ? emptyShape() : shapeOf(declared);
  if (!shape) {
    throw uninferable("the first parameter must be the one object that holds all arguments");
  }
  if (pattern) applyPattern(pattern, shape);
  if (name && shape.rest === undefined) checkReads(node, name, shape);
  if (doc) applyDescriptions(doc, shape);
  // The parameter's own default never applies, as a call always passes an object.
  const schema = schemaOf({ ...shape, rest: shape.rest ?? false });
  return types.definitions.size > 0
    ? { ...schema, $defs: Object.fromEntries(types.definitions) }
    : schema;
}
