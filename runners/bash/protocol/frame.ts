export type Variables = Iterable<readonly [name: string, value: string]>;

/** Makes a message that sets these variables in the shim. No value may hold a NUL. */
export type Framer = (variables: Variables) => string;

/** Past this size, reading a byte at a time costs more than starting `head` does. */
const SHORT_BYTES = 2048;
const encoder = new TextEncoder();
const size = (text: string): number => encoder.encode(text).length;
const header = (kind: string, bytes: number): string => kind + String(bytes).padStart(10, "0");

/** Before Bash 4.3, `read` takes one byte at a time, so a long message needs another form. */
export function framerFor(version: string): Framer {
  const [major, minor] = version.split(".").map(Number);
  if (major * 100 + minor >= 403) return counted;
  return (variables) => {
    const all = [...variables];
    const message = counted(all);
    return message.length < SHORT_BYTES ? message : quoted(all);
  };
}

/** The usual form is a list of `NAME:SIZE` and then the values, which Bash never parses. */
function counted(variables: Variables): string {
  const fields: string[] = [];
  let values = "";
  for (const [name, value] of variables) {
    fields.push(`${name}:${size(value)}`);
    values += value;
  }
  const list = fields.join(" ");
  return header("c", list.length) + list + values;
}

/** The other form is assignments to `source`, which an old Bash reads in blocks. */
function quoted(variables: Variables): string {
  let script = "";
  for (const [name, value] of variables) script += `${name}='${value.replaceAll("'", `'\\''`)}'\n`;
  return header("q", size(script)) + script;
}
