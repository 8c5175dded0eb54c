const encoder = new TextEncoder();

/**
 * A message that sets these variables in the shim. Values travel as counted bytes, so that Bash
 * never parses them: the size of the list, the size of all that follows (ten digits each), a list
 * of `NAME:SIZE`, then the values. No value may hold a NUL.
 */
export function frame(variables: Iterable<readonly [name: string, value: string]>): string {
  const fields: string[] = [];
  let values = "";
  let total = 0;
  for (const [name, value] of variables) {
    const bytes = encoder.encode(value).length;
    fields.push(`${name}:${bytes}`);
    values += value;
    total += bytes;
  }
  const list = fields.join(" ");
  const sizes = [list.length, list.length + total].map((n) => String(n).padStart(10, "0"));
  return sizes.join("") + list + values;
}
