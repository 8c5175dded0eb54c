import { parse } from "@babel/parser";
import type { TSType, TSTypeAliasDeclaration } from "@babel/types";
import { uninferable } from "./uninferable.ts";

/** A tag is `@name {type} [path=initial] text`. Each part but the name may be absent. */
export interface Tag {
  name: string;
  type?: string;
  path: string;
  optional: boolean;
  initial?: string;
  text: string;
}

export interface Doc {
  /** The text before the first tag. */
  description: string;
  /** The text of `@default`. */
  initial?: string;
  /** Each `@param`. */
  parameters: Tag[];
  /** The type of the first parameter, if the tags give one. */
  firstParameter(): TSType | undefined;
  /** The type of a parameter that takes one argument. */
  typeOf(name: string): TSType | undefined;
  typedefs(): TSTypeAliasDeclaration[];
}

const OBJECT = /^(object|Object)$/;
const OBJECTS = /^((object|Object)\[\]|Array\.?<(object|Object)>)$/;

function readTag(text: string): Tag {
  const [head, name] = /^@(\w*)\s*/.exec(text)!;
  let end = head.length;
  for (
    let depth = 0;
    end < text.length && (depth > 0 || (end === head.length && text[end] === "{"));
  ) {
    depth += { "{": 1, "}": -1 }[text[end++]] ?? 0;
  }
  const type = text.slice(head.length + 1, end - 1).trim() || undefined;
  const [, bracketed, initial, bare, rest] =
    /^\s*(?:\[\s*((?:[^\s=[\]]|\[\])+)\s*(?:=\s*(.*?))?\](?=\s|$)|(\S*))\s*(?:-\s)?([^]*)/
      .exec(text.slice(end))!;
  return {
    name,
    type: type?.replace(/=$/, ""),
    path: bracketed ?? bare,
    optional: bracketed !== undefined || type?.endsWith("=") === true,
    initial,
    text: rest.trim().replace(/\s+/g, " "),
  };
}

/** Rewrites JSDoc's own spellings as TypeScript's. Quoted text is left alone. */
function asTypeScript(type: string): string {
  const nullable = /^\?(.+)|(.+)\?$/.exec(type);
  if (nullable) return `(${asTypeScript(nullable[1] ?? nullable[2])}) | null`;
  const spellings: Record<string, string> = { "*": "unknown", ".<": "<", "!": "" };
  return type.replace(
    /"[^"]*"|'[^']*'|\*|!|\.<|\b[Oo]bject\.?</g,
    (text) => spellings[text] ?? (text.endsWith("<") ? "Record<" : text),
  );
}

/** Writes the type of `tag` as TypeScript, with the members that tags named `prefix...` give it. */
function typeText(tag: Tag, prefix: string, tags: Tag[]): string {
  const type = tag.type ?? "object";
  const list = OBJECTS.test(type);
  const start = list ? prefix.replace(/\.$/, "[].") : prefix;
  const members = tags.filter(({ path }) =>
    path.startsWith(start) && !path.includes(".", start.length)
  );
  if (members.length === 0 || !(list || OBJECT.test(type))) return asTypeScript(type);
  const lines = members.map((member) => {
    if (!member.type) throw uninferable(`JSDoc gives "${member.path}" no type`);
    const key = JSON.stringify(member.path.slice(start.length)) + (member.optional ? "?" : "");
    const initial = member.initial ? `\n@default ${member.initial}` : "";
    return `/** ${member.text}${initial} */\n${key}: ${typeText(member, `${member.path}.`, tags)};`;
  });
  return `{\n${lines.join("\n")}\n}${list ? "[]" : ""}`;
}

function alias(name: string, text: string): TSTypeAliasDeclaration | undefined {
  try {
    const { program } = parse(`type ${name} = ${text}`, { plugins: ["typescript"] });
    return program.body[0] as TSTypeAliasDeclaration;
  } catch {
    return undefined;
  }
}

/** `comment` is what lies between the comment's brackets. */
export function readDoc(comment: string): Doc {
  const text = comment.replace(/^[ \t]*\* ?/gm, "");
  const [description, ...rest] = ` ${text}`.split(
    /(?<=\n\s*|^\s+|\s(?=@(?:param|prop|returns?|default)))(?=@\w)/,
  );
  const tags = rest.map(readTag);
  const parameters = tags.filter(({ name }) => /^(param|arg|argument)$/.test(name));
  return {
    description: description.trim().replace(/\s+/g, " "),
    initial: rest.find((tag) => /^@default\s/.test(tag))?.slice("@default".length).trim(),
    parameters,
    firstParameter() {
      const [first] = parameters;
      if (!first || !parameters.some(({ type }) => type)) return undefined;
      const [root] = first.path.split(".");
      const owner = root === first.path ? first : { ...first, type: undefined };
      const type = typeText(owner, `${root}.`, parameters);
      const declaration = alias("T", type);
      if (declaration) return declaration.typeAnnotation;
      throw uninferable(`a type in the JSDoc of "${root}" does not parse`);
    },
    typeOf(name) {
      const tag = parameters.find(({ path, type }) => path === name && type);
      return tag && alias("T", typeText(tag, `${name}.`, parameters))?.typeAnnotation;
    },
    typedefs: () =>
      tags.flatMap((tag, index) => {
        if (tag.name !== "typedef") return [];
        const after = tags.slice(index + 1);
        const end = after.findIndex(({ name }) => name === "typedef");
        const members = after.slice(0, end < 0 ? undefined : end)
          .filter(({ name, type }) => /^prop(erty)?$/.test(name) && type);
        return alias(tag.path, typeText(tag, "", members)) ?? [];
      }),
  };
}
