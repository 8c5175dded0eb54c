/** Base64 works on groups of three bytes, so bytes within a longer text have three spellings. */
export function base64Forms(bytes: Uint8Array): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const shifted = new Uint8Array([...new Uint8Array(offset), ...bytes]);
    // The characters at each end also depend on the neighbouring bytes.
    const [start, end] = [Math.ceil(offset * 4 / 3), Math.floor(shifted.length * 4 / 3)];
    return (["base64", "base64url"] as const)
      .map((alphabet) => shifted.toBase64({ alphabet }).slice(start, end));
  });
}
