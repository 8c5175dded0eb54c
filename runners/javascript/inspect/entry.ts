import type { Function as FunctionNode, Node } from "@babel/types";
import { Failure } from "../../../lib/errors/failure.ts";
import { didYouMean } from "../../../lib/text/nearest.ts";
import { literalValue, unwrapped } from "./literals.ts";
import { nodesOf } from "./parse.ts";
import { docOf, type Found, nameOf, type Scope } from "./scope.ts";

export function isFunction(node: Node): node is FunctionNode {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression|ObjectMethod)$/.test(
    node.type,
  );
}

/** Writes `a.b["c"]` as `a.b.c`. */
export function dotted(node: Node): string | undefined {
  if (node.type !== "MemberExpression") return nameOf(node);
  return `${dotted(node.object)}.${nameOf(node.property, node.computed)}`;
}

/** Follows names to the expression that they stand for. */
export function follow(found: Found | undefined, depth: number = 0): Found | undefined {
  if (!found || depth > 20) return found;
  const node = unwrapped(found.node);
  const next = node.type === "Identifier"
    ? valueAmong(found.scope.lookUp(node.name))
    : node.type === "VariableDeclarator" && node.init && { ...found, node: node.init };
  return next ? follow({ ...next, doc: next.doc ?? found.doc }, depth + 1) : { ...found, node };
}

function valueAmong(found: Found[]): Found | undefined {
  return found.findLast(({ node }) => !/^TS(Interface|TypeAlias|Declare)/.test(node.type));
}

function member(holder: Found | undefined, name: string): Found | undefined {
  if (holder?.node.type !== "ObjectExpression") return undefined;
  for (const property of holder.node.properties.toReversed()) {
    if (property.type === "SpreadElement") continue;
    if (nameOf(property.key, property.computed) !== name) continue;
    const node = property.type === "ObjectProperty" ? property.value : property;
    return follow({ node, doc: docOf(property), scope: holder.scope });
  }
  return undefined;
}

/** Finds the last top-level assignment to one of `targets`. */
function assigned(scope: Scope, ...targets: string[]): Found | undefined {
  for (const statement of scope.tree.program.body.toReversed()) {
    const found = (node: Node): Found | undefined => follow({ node, doc: docOf(statement), scope });
    if (statement.type === "TSExportAssignment" && targets.includes("module.exports")) {
      return found(statement.expression);
    }
    let node = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    let hit = false;
    for (; node?.type === "AssignmentExpression"; node = node.right) {
      hit ||= targets.includes(dotted(node.left) ?? "");
    }
    if (hit) return found(node!);
  }
  return undefined;
}

/** Tells whether the file may define `name` in a way that only running it would show. */
function mayDefineDynamically(scope: Scope, name: string): boolean {
  const nodes = nodesOf(scope.tree);
  const exportsByHand = nodes.some((node) => node.type === "Identifier" && node.name === "exports");
  return nodes.some((node) =>
    (node.type === "ExportAllDeclaration" && !node.source.value.startsWith(".")) ||
    (node.type === "ObjectPattern" && nodesOf(node).some((inner) => nameOf(inner) === name)) ||
    (node.type === "AssignmentExpression" && dotted(node.left) === `globalThis.${name}`) ||
    (exportsByHand && (node.type === "SpreadElement" || nameOf(node) === name))
  );
}

/**
 * Finds the entry point, looking where the shim does and in the same order. Its node is a function,
 * or an expression whose value is unknown.
 */
export function findEntry(scope: Scope, name: string): Found {
  const onExports = (key: string): Found | undefined =>
    assigned(scope, `exports.${key}`, `module.exports.${key}`) ??
      member(assigned(scope, "module.exports"), key);
  const fallbacks = [
    follow(valueAmong(scope.exported("default"))),
    onExports("default"),
    assigned(scope, "module.exports"),
  ];
  const standsFor = ({ node }: Found): boolean =>
    !isFunction(node) || name === "main" || name === "default" ||
    ("id" in node && node.id?.name === name);
  const found = [
    follow(valueAmong(scope.exported(name))),
    onExports(name),
    follow(valueAmong(scope.lookUp(name))),
    ...fallbacks.map((holder) => member(holder, name)),
    ...fallbacks.filter((fallback) => fallback && standsFor(fallback)),
  ].find((candidate) =>
    candidate && literalValue(candidate.node) === undefined &&
    !/^(ObjectExpression|ArrayExpression|Class\w+)$/.test(candidate.node.type)
  );
  if (found) return found;
  if (mayDefineDynamically(scope, name)) return { node: scope.tree, scope };
  const functions = scope.names.filter((other) => {
    const value = follow(valueAmong(scope.lookUp(other)));
    return value && isFunction(value.node);
  });
  const others = functions.length > 0 ? ` It has: ${functions.slice(0, 20).join(", ")}.` : "";
  throw new Failure(
    `The source has no top-level function "${name}".${didYouMean(name, functions) || others} ` +
      `Define \`export function ${name}(args) { … }\`, or set "entry_point".`,
  );
}
