import type { Node, TSInterfaceDeclaration, TSTupleType, TSTypeElement } from "@babel/types";
import type { Json, JsonObject } from "../../../lib/json/exact.ts";
import { applyBuiltIn } from "./built_in_types.ts";
import { enumValues, literalValue } from "./literals.ts";
import { docOf, type Found, nameOf, type Scope } from "./scope.ts";
import { emptyShape, merged, oneOf, schemaOf, type Shape, shapeOf, union } from "./shapes.ts";
import { uninferable } from "./uninferable.ts";

const KEYWORDS: Record<string, JsonObject> = {
  TSStringKeyword: { type: "string" },
  TSNumberKeyword: { type: "number" },
  TSBigIntKeyword: { type: "integer" },
  TSBooleanKeyword: { type: "boolean" },
  TSNullKeyword: { type: "null" },
  TSObjectKeyword: { type: "object" },
  TSUnknownKeyword: {},
  TSAnyKeyword: {},
};

/** This bounds the work: a chain of aliases that each use the next twice doubles at each step. */
const MAX_STEPS = 20_000;

/** Where a type is written. */
export interface Site {
  scope: Scope;
  /** The argument that it describes, for messages. */
  path: string;
  /** What the type parameters in force stand for. */
  bound?: Map<string, JsonObject>;
}

/** Turns TypeScript types into JSON Schema, and refuses any that it cannot turn exactly. */
export class Types {
  /** The types that refer to themselves. */
  readonly definitions = new Map<string, JsonObject>();
  readonly #open = new Set<Node>();
  readonly #recursive = new Map<Node, string>();
  #steps = 0;

  schema(node: Node, site: Site): JsonObject {
    if (++this.#steps > MAX_STEPS) throw uninferable("its types are too large");
    if (node.type in KEYWORDS) return KEYWORDS[node.type];
    switch (node.type) {
      case "TSTypeAnnotation":
      case "TSParenthesizedType":
        return this.schema(node.typeAnnotation, site);
      case "TSTypeOperator":
        if (node.operator === "readonly") return this.schema(node.typeAnnotation, site);
        break;
      case "TSLiteralType":
        return this.#values([literalValue(node.literal)], site);
      case "TSArrayType":
        return { type: "array", items: this.schema(node.elementType, site) };
      case "TSTupleType":
        return this.#tuple(node, site);
      case "TSUnionType":
        return union(node.types.filter((t) => !isUndefined(t)).map((t) => this.schema(t, site)));
      case "TSIntersectionType":
        return this.#intersection(node.types.map((type) => this.shape(type, site)), site);
      case "TSTypeLiteral":
        return schemaOf(this.#members(node.members, site));
      case "TSTypeReference":
        return this.#reference(node.typeName, node.typeArguments?.params ?? [], site);
      case "TSInterfaceHeritage":
        return this.#reference(node.expression, node.typeArguments?.params ?? [], site);
      case "TSIndexedAccessType": {
        const { objectType, indexType } = node;
        const query = objectType.type === "TSParenthesizedType"
          ? objectType.typeAnnotation
          : objectType;
        if (query.type !== "TSTypeQuery" || indexType.type !== "TSNumberKeyword") break;
        const list = site.scope.lookUp(nameOf(query.exprName) ?? "")[0]?.node;
        const constant = list?.type === "VariableDeclarator" &&
          list.init?.type === "TSAsExpression";
        const values = constant && literalValue(list.init!);
        if (Array.isArray(values)) return this.#values(values, site);
      }
    }
    throw this.#unknown(site);
  }

  shape(node: Node, site: Site): Shape {
    const shape = shapeOf(this.expanded(this.schema(node, site)));
    if (shape) return shape;
    throw this.#unknown(site);
  }

  /** Replaces a reference with its definition, if that definition is complete. */
  expanded(schema: JsonObject): JsonObject {
    return this.definitions.get(String(schema.$ref).slice("#/$defs/".length)) ?? schema;
  }

  #unknown({ path }: Site, name?: string): Error {
    const type = name ? `type ${name}` : "type";
    return uninferable(`the ${type} of ${path} is not one that can be read as JSON`);
  }

  #values(values: (Json | undefined)[], site: Site): JsonObject {
    if (values.length === 0 || values.includes(undefined)) throw this.#unknown(site);
    return oneOf(values as Json[]);
  }

  #tuple({ elementTypes }: TSTupleType, site: Site): JsonObject {
    const prefixItems = [];
    let minItems = 0;
    for (const element of elementTypes) {
      const named = element.type === "TSNamedTupleMember";
      const optional = element.type === "TSOptionalType";
      const type = named ? element.elementType : optional ? element.typeAnnotation : element;
      prefixItems.push(this.schema(type, site));
      if (!optional && !(named && element.optional)) minItems++;
    }
    const items: JsonObject = prefixItems.length > 0 ? { prefixItems } : {};
    return { type: "array", ...items, minItems, maxItems: prefixItems.length };
  }

  #intersection(shapes: Shape[], site: Site): JsonObject {
    const all = merged(shapes);
    const agree = shapes.every(({ properties }) =>
      [...properties].every(([name, schema]) =>
        JSON.stringify(schema) === JSON.stringify(all.properties.get(name))
      )
    );
    if (!agree) throw this.#unknown(site);
    return schemaOf(all);
  }

  #members(members: TSTypeElement[], site: Site): Shape {
    const shape = emptyShape();
    for (const member of members) {
      if (member.type === "TSIndexSignature" && member.typeAnnotation) {
        shape.rest = this.schema(member.typeAnnotation, site);
        continue;
      }
      if (member.type !== "TSPropertySignature") throw this.#unknown(site);
      const name = nameOf(member.key, member.computed);
      if (name === undefined || !member.typeAnnotation) throw this.#unknown(site);
      const type = member.typeAnnotation.typeAnnotation;
      const schema = this.schema(type, { ...site, path: `${site.path}.${name}` });
      shape.properties.set(name, { ...schema, ...notesOf(member) });
      if (!member.optional && !this.#admitsUndefined(type, site.scope)) shape.required.add(name);
    }
    return shape;
  }

  #admitsUndefined(type: Node, scope: Scope, depth: number = 0): boolean {
    const inner = (node: Node, at: Scope = scope): boolean =>
      depth < 8 && this.#admitsUndefined(node, at, depth + 1);
    if (type.type === "TSUnionType") return type.types.some((option) => inner(option));
    if (type.type === "TSParenthesizedType") return inner(type.typeAnnotation);
    if (type.type !== "TSTypeReference") return isUndefined(type);
    return scope.lookUp(nameOf(type.typeName) ?? "").some(({ node, scope }) =>
      node.type === "TSTypeAliasDeclaration" && inner(node.typeAnnotation, scope)
    );
  }

  #reference(id: Node, args: Node[], site: Site): JsonObject {
    if (id.type === "TSQualifiedName") {
      const owner = site.scope.lookUp(nameOf(id.left) ?? "")[0]?.node;
      if (owner?.type !== "TSEnumDeclaration") throw this.#unknown(site);
      return this.#values([enumValues(owner).get(id.right.name)], site);
    }
    const name = nameOf(id) ?? "";
    if (site.bound?.has(name)) return site.bound.get(name)!;
    const schemas = args.map((arg) => this.schema(arg, site));
    const found = site.scope.lookUp(name);
    const types = found.filter(({ node }) => /^TS(Interface|TypeAlias|Enum)Decl/.test(node.type));
    const schema = found.length === 0
      ? applyBuiltIn(
        name,
        schemas.map((arg, i) => name.endsWith("Array") || i ? arg : this.expanded(arg)),
      )
      : types.length > 0 && this.#declared(name, types, schemas, site);
    if (schema) return schema;
    throw this.#unknown(site, name);
  }

  #declared(name: string, found: Found[], args: JsonObject[], site: Site): JsonObject {
    const [{ node }] = found;
    if (this.#open.has(node)) {
      if (args.length > 0) throw this.#unknown(site, name);
      // Two files may each have a type of this name.
      const taken = [...this.#recursive.values()].includes(name);
      if (!this.#recursive.has(node)) this.#recursive.set(node, taken ? name + this.#steps : name);
      return { $ref: `#/$defs/${this.#recursive.get(node)}` };
    }
    this.#open.add(node);
    const parts = found.map((part) => this.#declaration(part, args, site));
    this.#open.delete(node);
    const schema = parts.length === 1
      ? parts[0]
      : node.type === "TSEnumDeclaration"
      ? union(parts)
      : schemaOf(merged(parts.map((part) => shapeOf(part)!)));
    const key = this.#recursive.get(node);
    if (key === undefined) return schema;
    const options = (schema.anyOf ?? [schema]) as JsonObject[];
    if (options.some(({ $ref }) => $ref === `#/$defs/${key}`)) throw this.#unknown(site, name);
    this.definitions.set(key, schema);
    return { $ref: `#/$defs/${key}` };
  }

  #declaration({ node, scope }: Found, args: JsonObject[], { path }: Site): JsonObject {
    const site = { scope, path, bound: new Map<string, JsonObject>() };
    if (node.type === "TSEnumDeclaration") {
      return this.#values([...enumValues(node).values()], site);
    }
    const declaration = node as TSInterfaceDeclaration;
    for (const [index, parameter] of (declaration.typeParameters?.params ?? []).entries()) {
      const schema = args[index] ?? (parameter.default && this.schema(parameter.default, site));
      if (!schema) throw this.#unknown(site);
      site.bound.set(parameter.name.name, schema);
    }
    if (node.type === "TSTypeAliasDeclaration") return this.schema(node.typeAnnotation, site);
    const bases = (declaration.extends ?? []).map((base) => this.shape(base, site));
    return schemaOf(merged([...bases, this.#members(declaration.body.body, site)]));
  }
}

function isUndefined({ type }: Node): boolean {
  return type === "TSUndefinedKeyword" || type === "TSVoidKeyword";
}

/** Returns the description and the default that a member's comment gives. */
function notesOf(member: Node): JsonObject {
  const { description, initial } = docOf(member) ?? {};
  const notes: JsonObject = description ? { description } : {};
  try {
    if (initial) notes.default = JSON.parse(initial.replace(/^'([^"\\]*)'$/, '"$1"'));
  } catch {
    // Prose such as "the current folder" is no value.
  }
  return notes;
}
