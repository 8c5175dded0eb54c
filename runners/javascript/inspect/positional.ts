import type { Function as FunctionNode, Node } from "@babel/types";
import { Failure } from "../../../lib/errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../../lib/json/exact.ts";
import { isFunction } from "./entry.ts";
import { nodesOf } from "./parse.ts";
import { referencesTo } from "./references.ts";
import { type Found, nameOf } from "./scope.ts";

/**
 * Refuses an entry point that expects one parameter for each argument. `main(a, b)` would take the
 * arguments object and the context for them, and give a wrong result with no error.
 */
export function refusePositional({ node }: Found, name: string, schema: JsonObject): void {
  if (!isFunction(node)) return;
  const declared = isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
  const parameters = node.params.filter((parameter) => nameOf(parameter) !== "this")
    .map((parameter) => parameter.type === "AssignmentPattern" ? parameter.left : parameter);
  const [first, second] = parameters.map((parameter) => nameOf(parameter) ?? "");
  if (!first || declared.length === 0) return;
  const secondIsContext = second === undefined || /^_*(context|ctx)$/.test(second);
  const positional = isTypedAsValue(parameters[0]) ||
    (!secondIsContext && declared.includes(second)) ||
    isUsedAsValue(node, first, declared);
  if (!positional) return;
  const written = parameters.map((parameter) => nameOf(parameter) ?? "…");
  const known = written.filter((each) => declared.includes(each));
  const suggested = known.length > 0 ? known : declared.slice(0, 20);
  throw new Failure(
    `${name}(${
      written.join(", ")
    }) would not get its arguments one by one: they come in one object. ` +
      `Write ${name}({ ${suggested.join(", ")} }).`,
  );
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
