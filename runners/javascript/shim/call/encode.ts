// The tool may have replaced any of these before it returns.
const { stringify } = JSON;
const { keys } = Object;
const { isArray } = Array;
const { isView } = ArrayBuffer;
const { isFinite } = Number;
const { apply } = Reflect;
const { toString } = Object.prototype;
const { isWellFormed } = String.prototype;

const BOXES = [Number, String, Boolean, BigInt, Symbol];

const HINTS: Record<string, string> = {
  "[object Map]": "Use Object.fromEntries(map).",
  "[object Set]": "Use [...set].",
  "[object Promise]": "Await it.",
  "[object Error]": "Throw it, or use its message.",
  "[object Response]": "Use await response.json() or .text().",
  "[object Uint8Array]": "Use bytes.toBase64(), or context.image(bytes) for a picture.",
};

interface Place {
  holder: object;
  key: string | number;
  parent?: Place;
}

function pathOf(place: Place | undefined): string {
  let path = "";
  for (; place; place = place.parent) {
    const { key } = place;
    const plain = typeof key === "string" && /^[A-Za-z_$][\w$]*$/.test(key);
    path = (plain ? `.${key}` : `[${stringify(key)}]`) + path;
  }
  return path;
}

/**
 * Encodes a value as JSON on one line. Whatever `JSON.stringify` would drop or change silently is a
 * TypeError instead, which names its place in `root`.
 */
export function encode(value: unknown, root: string): string {
  function refuse(what: string, place: Place | undefined, hint: string = ""): never {
    const message = `${root}${pathOf(place)} is ${what}, which JSON cannot hold. ${hint}`;
    throw new TypeError(message.trimEnd());
  }

  function text(value: string, what: string, place?: Place): string {
    if (apply(isWellFormed, value, [])) return stringify(value);
    return refuse(`${what} with a lone surrogate`, place, "Use toWellFormed().");
  }

  function object(holder: Record<string, unknown>, parent?: Place): string {
    for (let outer = parent; outer; outer = outer.parent) {
      if (outer.holder === holder) refuse("a cycle", parent);
    }
    let json = "";
    if (isArray(holder)) {
      for (let key = 0; key < holder.length; key++) {
        json += (key ? "," : "") + any(holder[key], { holder, key, parent });
      }
      return `[${json}]`;
    }
    const tag = apply(toString, holder, []) as string;
    const names = keys(holder);
    // A built-in with no fields of its own would come out as {}.
    if (tag in HINTS || isView(holder) || (tag !== "[object Object]" && names.length === 0)) {
      refuse(`of type ${tag.slice("[object ".length, -1)}`, parent, HINTS[tag]);
    }
    for (let i = 0; i < names.length; i++) {
      const place = { holder, key: names[i], parent };
      const item = holder[place.key];
      if (item === undefined) continue;
      json += `${json && ","}${text(place.key, "a key", place)}:${any(item, place)}`;
    }
    return `{${json}}`;
  }

  function any(value: unknown, place?: Place): string {
    if (typeof value === "object" && value !== null) {
      if (value instanceof Date && !isFinite(+value)) refuse("an invalid Date", place);
      const { toJSON } = value as { toJSON?: unknown };
      if (typeof toJSON === "function") value = apply(toJSON, value, [`${place?.key ?? ""}`]);
      else if (BOXES.some((box) => value instanceof box)) value = value.valueOf();
    }
    if (value === undefined || value === null) return "null";
    switch (typeof value) {
      case "string":
        return text(value, "a string", place);
      case "number":
        return isFinite(value) ? `${value}` : refuse(`${value}`, place);
      case "boolean":
      case "bigint":
        return `${value}`;
      case "object":
        return object(value as Record<string, unknown>, place);
      default:
        return refuse(`a ${typeof value}`, place);
    }
  }

  return any(value);
}
