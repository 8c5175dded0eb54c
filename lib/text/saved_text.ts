/** Text without the byte-order mark that some editors put first. */
export function withoutMark(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

/** Source for an interpreter that takes neither a byte-order mark nor CRLF. */
export function unixText(text: string): string {
  return withoutMark(text).replaceAll("\r\n", "\n");
}
