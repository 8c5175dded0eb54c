export const CUT = "\n[… cut …]\n";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Returns the longest prefix that fits in `bytes` of UTF-8, without splitting a character. */
export function headOf(text: string, bytes: number): string {
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read);
}

/** Returns the longest suffix that fits in `bytes` of UTF-8, without splitting a character. */
export function tailOf(text: string, bytes: number): string {
  const encoded = encoder.encode(text.slice(-bytes));
  let from = Math.max(0, encoded.length - bytes);
  while ((encoded[from] & 0xc0) === 0x80) from++;
  return decoder.decode(encoded.subarray(from));
}

export function fitsIn(text: string, bytes: number): boolean {
  // A UTF-16 unit takes one to three bytes, so the length alone usually decides.
  return text.length * 3 <= bytes || (text.length <= bytes && encoder.encode(text).length <= bytes);
}

/** Cuts out the middle of `text` if it takes more than `bytes` of UTF-8. */
export function clip(text: string, bytes: number): string {
  if (fitsIn(text, bytes)) return text;
  const half = Math.floor((bytes - encoder.encode(CUT).length) / 2);
  return headOf(text, half) + CUT + tailOf(text, half);
}
