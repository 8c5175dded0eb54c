import type { Node, TSEnumDeclaration } from "@babel/types";
import type { Json } from "../../../lib/json/exact.ts";
import { nameOf } from "./scope.ts";

/** Returns the expression inside any `as`, `satisfies` and `!`. */
export function unwrapped(node: Node): Node {
  const wraps = node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression" ||
    node.type === "TSNonNullExpression" || node.type === "TSTypeAssertion";
  return wraps ? unwrapped(node.expression) : node;
}

/** Returns the value of an expression that is written out in full. */
export function literalValue(expression: Node | null): Json | undefined {
  const node = expression && unwrapped(expression);
  switch (node?.type) {
    case "NullLiteral":
      return null;
    case "StringLiteral":
    case "BooleanLiteral":
      return node.value;
    case "NumericLiteral":
      return Number.isFinite(node.value) ? node.value : undefined;
    case "TemplateLiteral":
      return node.expressions.length === 0 ? node.quasis[0].value.cooked ?? undefined : undefined;
    case "UnaryExpression": {
      const value = literalValue(node.argument);
      return node.operator === "-" && typeof value === "number" ? -value : undefined;
    }
    case "ArrayExpression": {
      const items = node.elements.map(literalValue);
      return items.includes(undefined) ? undefined : items as Json[];
    }
    case "ObjectExpression": {
      const entries = node.properties.map((property) =>
        property.type === "ObjectProperty"
          ? [nameOf(property.key, property.computed), literalValue(property.value)]
          : [undefined]
      );
      return entries.some((entry) => entry.includes(undefined))
        ? undefined
        : Object.fromEntries(entries);
    }
  }
}

/** Returns an enum's values by member, leaving out any that is computed. */
export function enumValues({ body }: TSEnumDeclaration): Map<string, Json | undefined> {
  let last: Json | undefined = -1;
  return new Map(body.members.map(({ id, initializer }) => {
    last = initializer
      ? literalValue(initializer)
      : typeof last === "number"
      ? last + 1
      : undefined;
    return [nameOf(id)!, last];
  }));
}
