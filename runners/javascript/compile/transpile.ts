import { type PluginItem, template, transformFromAstSync, types as t } from "@babel/core";
import decorators from "@babel/plugin-proposal-decorators";
import classProperties from "@babel/plugin-transform-class-properties";
import typescript from "@babel/plugin-transform-typescript";
import type { Class, File, Node } from "@babel/types";
import { Failure, messageOf } from "../../../lib/errors/failure.ts";
import { nodesOf, parse, type SourceFile } from "../inspect/parse.ts";

/** Compiles TypeScript and decorators to JavaScript, keeping each statement on its line. */
export function transpile(file: SourceFile): string {
  const tree = parse(file);
  const nodes = nodesOf(tree);
  const decorated = nodes.some(({ type }) => /^(Decorator|ClassAccessorProperty)$/.test(type));
  if (!file.typed && !decorated) return file.source;
  // Only TypeScript's older kind of decorator can go on a parameter.
  const legacy = nodes.filter((node) => t.isClass(node)).map(moveParameterDecorators).includes(
    true,
  );
  rewriteModuleAssignments(tree);
  const plugins: PluginItem[] = file.typed ? [typescript] : [];
  if (legacy) plugins.push([decorators, { version: "legacy" }], classProperties);
  else if (decorated) plugins.push([decorators, { version: "2023-11" }]);
  try {
    const options = { configFile: false, babelrc: false, browserslistConfigFile: false } as const;
    const output = { retainLines: true, comments: false, compact: false, highlightCode: false };
    return transformFromAstSync(tree, file.source, {
      ...options,
      ...output,
      cloneInputAst: false,
      plugins,
    })!.code!;
  } catch (error) {
    throw new Failure(`${file.path} cannot be compiled: ${messageOf(error)}`);
  }
}

/** Rewrites `import a = require("a")` and `export = a` as CommonJS, which any own file may use. */
function rewriteModuleAssignments({ program }: File): void {
  program.body = program.body.map((node) => {
    if (node.type === "TSExportAssignment") {
      return t.inherits(template.statement.ast`module.exports = ${node.expression}`, node);
    }
    if (node.type !== "TSImportEqualsDeclaration" || node.importKind === "type") return node;
    const { id, moduleReference: from } = node;
    if (from.type !== "TSExternalModuleReference") return node;
    return t.inherits(template.statement.ast`const ${id} = require(${from.expression})`, node);
  });
}

/**
 * Babel has no parameter decorators, so each becomes a decorator of its method or class that passes
 * the parameter's index, as in TypeScript's own output. Tells whether the class had any.
 */
function moveParameterDecorators(node: Node): boolean {
  let found = false;
  for (const member of (node as Class).body.body) {
    if (member.type !== "ClassMethod") continue;
    const owner = member.kind === "constructor" ? node as Class : member;
    for (const [index, parameter] of member.params.entries()) {
      if (!("decorators" in parameter)) continue;
      for (const { expression } of parameter.decorators?.splice(0) ?? []) {
        const call = template.expression.ast`
          ($target, $key) => void (${expression})($target, $key, ${t.numericLiteral(index)})`;
        (owner.decorators ??= []).push(t.decorator(call));
        found = true;
      }
    }
  }
  return found;
}
