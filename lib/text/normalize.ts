/** Text without the byte-order mark that some editors put first. */
export function stripBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

/** Source for an interpreter that takes neither a byte-order mark nor CRLF. */
export function toUnixText(text: string): string {
  return stripBom(text).replaceAll("\r\n", "\n");
}
