/** Removes the byte-order mark that some editors write at the start of a file. */
export function stripBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

/** Prepares source code for an interpreter that accepts neither a byte-order mark nor CRLF. */
export function toUnixText(text: string): string {
  return stripBom(text).replaceAll("\r\n", "\n");
}
