import { type PluginItem, template, transformFromAstSync, types as t } from "@babel/core";
import decorators from "@babel/plugin-proposal-decorators";
import classProperties from "@babel/plugin-transform-class-properties";
import typescript from "@babel/plugin-transform-typescript";
import type { Class, File, Node } from "@babel/types";
import { Failure, messageOf } from "../../../lib/errors/failure.ts";
import { nodesOf, parse, type SourceFile } from "../inspect/parse.ts";
import type { CompiledFile } from "../shim/messages.ts";

/** Compiles TypeScript and decorators to JavaScript. */
export function transpile(file: SourceFile): CompiledFile {
  const tree = parse(file);
  const nodes = nodesOf(tree);
  const decorated = nodes.some(({ type }) => /^(Decorator|ClassAccessorProperty)$/.test(type));
  if (!file.typed && !decorated) return { code: file.source };
  // Only TypeScript's older kind of decorator can go on a parameter.
  const legacy = nodes.filter((node) => t.isClass(node)).map(moveParameterDecorators).includes(
    true,
  );
  rewriteModuleAssignments(tree);
  const plugins: PluginItem[] = file.typed ? [typescript] : [];
  if (legacy) plugins.push([decorators, { version: "legacy" }], classProperties);
  else if (decorated) plugins.push([decorators, { version: "2023-11" }]);
  try {
    const { code, map } = transformFromAstSync(tree, file.source, {
      plugins,
      // No file in the user's project may configure Babel.
      configFile: false,
      babelrc: false,
      browserslistConfigFile: false,
      cloneInputAst: false,
      comments: false,
      compact: false,
      highlightCode: false,
      // Decorators move code about, so only a map can lead back to its lines.
      retainLines: !decorated,
      sourceMaps: decorated,
    })!;
    return { code, map: map ?? undefined } as CompiledFile;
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
