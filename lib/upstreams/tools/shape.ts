/** The types that were seen at one place in a tool's results. It holds no value. */
export interface Shape {
  scalars?: string[];
  /** The shape of the items, if a list was seen. It is empty if every list was. */
  items?: Shape;
  fields?: [name: string, shape: Shape][];
  /** The shape of the values, if an object was seen whose keys are data. */
  values?: Shape;
}

const MOST = { depth: 6, items: 20, fields: 60, places: 400 };
/** Keys such as IDs, dates, paths and addresses are data. A field's name has few digits, if any. */
const FIELD_NAME = /^[$@]?[A-Za-z_]{1,40}(?:\d{1,3}[A-Za-z_]{0,20})?$/;

/** Widens `shape` so that it covers `value`, and tells whether that changed it. */
export function widen(shape: Shape, value: unknown): boolean {
  const before = JSON.stringify(shape);
  // A shape of this size already says all that a reader would take in.
  if (before.length > MOST.places * 40) return false;
  visit(shape, value, { depth: 0, budget: { places: MOST.places } });
  return JSON.stringify(shape) !== before;
}

function visit(
  shape: Shape,
  value: unknown,
  { depth, budget }: { depth: number; budget: { places: number } },
): void {
  const deeper = (inner: Shape, item: unknown): void => {
    if (depth < MOST.depth && budget.places-- > 0) visit(inner, item, { depth: depth + 1, budget });
  };
  if (typeof value !== "object" || value === null) {
    const type = value === null ? "null" : typeof value;
    if (!shape.scalars?.includes(type)) (shape.scalars ??= []).push(type);
  } else if (Array.isArray(value)) {
    shape.items ??= {};
    for (const item of value.slice(0, MOST.items)) deeper(shape.items, item);
  } else if (shape.values || hasDataForKeys(value)) {
    delete shape.fields;
    shape.values ??= {};
    for (const item of Object.values(value).slice(0, MOST.items)) deeper(shape.values, item);
  } else {
    const fields = new Map(shape.fields);
    for (const [name, item] of Object.entries(value)) deeper(fields.getOrInsert(name, {}), item);
    shape.fields = [...fields];
  }
}

/** Several records with the same fields are a table by name, as in `{"ann": {…}, "bo": {…}}`. */
function hasDataForKeys(object: object): boolean {
  const keys = Object.keys(object);
  if (keys.length > MOST.fields || !keys.every((key) => FIELD_NAME.test(key))) return true;
  const layouts = Object.values(object).map((item) =>
    typeof item === "object" && item !== null && !Array.isArray(item) && Object.keys(item).join()
  );
  return keys.length > 1 && layouts.every((layout) => layout && layout === layouts[0]);
}

/** Writes a shape as a TypeScript type, such as `{id: number, tags: string[]}`. */
export function describeShape({ scalars = [], items, fields, values }: Shape): string {
  const list = (item: string): string => item.includes(" | ") ? `Array<${item}>` : `${item}[]`;
  const named = fields?.map(([name, shape]) => `${name}: ${describeShape(shape)}`);
  return [
    ...named ? [`{${named.join(", ")}}`] : [],
    ...values ? [`Record<string, ${describeShape(values)}>`] : [],
    ...items ? [list(describeShape(items))] : [],
    ...scalars,
  ].join(" | ") || "unknown";
}
