/*
 * A Linux file name is any sequence of bytes, and a tool may use names that are not UTF-8. Such a
 * name is held as a string in which each byte above 127 is a lone surrogate, as Python does. It
 * survives JSON, and turns back into the same bytes.
 */

const ESCAPE = 0xdc00;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function decodePath(bytes: Uint8Array): string {
  const text = decoder.decode(bytes);
  if (!text.includes("\ufffd")) return text;
  // Names are decoded one by one, so that a folder reads the same whatever follows it.
  const slash = bytes.indexOf(0x2f);
  if (slash >= 0) {
    return `${decodePath(bytes.subarray(0, slash))}/${decodePath(bytes.subarray(slash + 1))}`;
  }
  if (encoder.encode(text).join() === bytes.join()) return text;
  return String.fromCharCode(...[...bytes].map((byte) => byte < 0x80 ? byte : ESCAPE + byte));
}

export function encodePath(path: string): Uint8Array<ArrayBuffer> {
  if (path.isWellFormed()) return encoder.encode(path);
  return Uint8Array.from(
    [...path].flatMap((character) =>
      character.isWellFormed() ? [...encoder.encode(character)] : character.charCodeAt(0) & 0xff
    ),
  );
}
