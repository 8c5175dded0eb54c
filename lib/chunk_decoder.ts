/** Decodes a stream of UTF-8, a chunk at a time. */
export function chunkDecoder(): (chunk: Uint8Array) => string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  // Streaming is several times slower, and a chunk that ends in ASCII has cut no character.
  return (chunk) => decoder.decode(chunk, { stream: !(chunk[chunk.length - 1] < 0x80) });
}
