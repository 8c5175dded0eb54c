import type { Function as FunctionNode, Node } from "@babel/types";
import { nodesOf } from "./parse.ts";

/** Lists the uses of the variable `name`. A property or a label of that name is not one. */
export function referencesTo(root: Node, name: string): Node[] {
  const nodes = nodesOf(root);
  // In the shorthand `{ a }`, the key and the value are separate nodes.
  const others = new Set(nodes.flatMap((node): unknown[] => {
    if ("label" in node) return [node.label];
    if ("computed" in node && node.computed) return [];
    return "key" in node ? [node.key] : "property" in node ? [node.property] : [];
  }));
  return nodes.filter((node) =>
    node.type === "Identifier" && node.name === name && !others.has(node)
  );
}

/** Tells whether a function reads its own `arguments`, and not just that of one inside it. */
export function readsArguments({ body }: FunctionNode): boolean {
  const inner = nodesOf(body).filter(({ type }) =>
    /^Function|^(Object|Class\w*)Method$/.test(type)
  );
  return referencesTo(body, "arguments")
    .some((use) => !inner.some(({ start, end }) => start! <= use.start! && use.end! <= end!));
}
