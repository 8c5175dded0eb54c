import type { Comment, File, Node } from "@babel/types";
import { isRelative, localCandidates } from "../specifiers.ts";
import { type Doc, readDoc } from "./jsdoc.ts";
import { parse, type SourceFile } from "./parse.ts";

/** A declaration or an expression, with the comment above it and the file that it is in. */
export interface Found {
  node: Node;
  doc?: Doc;
  scope: Scope;
}

export function docOf(node: Node): Doc | undefined {
  const comment = node.leadingComments?.findLast(isDoc);
  return comment && readDoc(comment.value);
}

function isDoc({ type, value }: Comment): boolean {
  return type === "CommentBlock" && value.startsWith("*");
}

/** Returns the name of a key or an export, unless it is computed. */
export function nameOf(node: Node, computed: boolean | null = false): string | undefined {
  if (node.type === "StringLiteral" || node.type === "NumericLiteral") return String(node.value);
  return node.type === "Identifier" && !computed ? node.name : undefined;
}

/** The top-level names of one of a tool's files. */
export class Scope {
  readonly path: string;
  readonly tree: File;
  readonly #others: Map<string, Scope>;
  readonly #declared = new Map<string, Found[]>();
  /** `others` holds every file of the tool, by path. */
  constructor(path: string, tree: File, others: Map<string, Scope>) {
    this.path = path;
    this.tree = tree;
    this.#others = others;
    for (const statement of tree.program.body) {
      const node = ("declaration" in statement && statement.declaration) || statement;
      const declarations = node.type === "VariableDeclaration" ? node.declarations : [node];
      for (const declaration of declarations) {
        const name = "id" in declaration && declaration.id && nameOf(declaration.id);
        if (name) this.#declare(name, { node: declaration, doc: docOf(statement), scope: this });
      }
    }
    for (const comment of tree.comments?.filter(isDoc) ?? []) {
      if (!comment.value.includes("@typedef")) continue;
      for (const node of readDoc(comment.value).typedefs()) {
        this.#declare(node.id.name, { node, scope: this });
      }
    }
  }

  get names(): string[] {
    return [...this.#declared.keys()];
  }

  /** Finds what declares `name`, here or in a captured file that it is imported from. */
  lookUp(name: string, depth: number = 0): Found[] {
    const own = this.#declared.get(name);
    if (own) return own;
    for (const statement of this.tree.program.body) {
      if (statement.type !== "ImportDeclaration") continue;
      const specifier = statement.specifiers.find(({ local }) => local.name === name);
      if (!specifier) continue;
      const imported = specifier.type === "ImportSpecifier"
        ? nameOf(specifier.imported)!
        : "default";
      const found = this.#file(statement.source.value)?.exported(imported, depth + 1) ?? [];
      return found.length > 0 ? found : [{ node: specifier, scope: this }];
    }
    return [];
  }

  /** Finds what is exported as `name`. */
  exported(name: string, depth: number = 0): Found[] {
    if (depth > this.#others.size) return [];
    return this.tree.program.body.flatMap((statement): Found[] => {
      if (statement.type === "ExportDefaultDeclaration" && name === "default") {
        return [{ node: statement.declaration, doc: docOf(statement), scope: this }];
      }
      if (statement.type === "ExportAllDeclaration") {
        return this.#file(statement.source.value)?.exported(name, depth + 1) ?? [];
      }
      if (statement.type !== "ExportNamedDeclaration") return [];
      const { declaration, specifiers, source } = statement;
      if (declaration) {
        return (this.#declared.get(name) ?? []).filter(({ node }) =>
          node.start! >= declaration.start! && node.end! <= declaration.end!
        );
      }
      const specifier = specifiers.find(({ exported }) => nameOf(exported) === name);
      if (specifier?.type !== "ExportSpecifier") return [];
      const local = nameOf(specifier.local)!;
      if (!source) return this.lookUp(local, depth + 1);
      const found = this.#file(source.value)?.exported(local, depth + 1) ?? [];
      return found.length > 0 ? found : [{ node: specifier, scope: this }];
    });
  }

  #declare(name: string, found: Found): void {
    this.#declared.set(name, [...this.#declared.get(name) ?? [], found]);
  }

  #file(specifier: string): Scope | undefined {
    if (!isRelative(specifier)) return undefined;
    return localCandidates(specifier, this.path).map((path) => this.#others.get(path)).find(
      Boolean,
    );
  }
}

/** Parses each of a tool's files that holds code. */
export function scopesOf(files: SourceFile[]): Map<string, Scope> {
  const scopes = new Map<string, Scope>();
  for (const file of files.filter(({ path }) => !path.endsWith(".json"))) {
    scopes.set(file.path, new Scope(file.path, parse(file), scopes));
  }
  return scopes;
}
