export function readCached(file: string): string | undefined {
  try {
    return Deno.readTextFileSync(file);
  } catch {
    return undefined;
  }
}

export function writeCached(file: string, text: string): void {
  const draft = `${file}.${crypto.randomUUID()}`;
  try {
    Deno.mkdirSync(file.replace(/[^\\/]+$/, ""), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(draft, text, { mode: 0o600 });
    Deno.renameSync(draft, file);
  } catch {
    // A cache that cannot be written only costs the next server the same work.
  }
}

/** Tells cache files apart, without the cost of loading `node:crypto`. */
export function checksum(text: string): string {
  let sum = 0;
  for (let index = 0; index < text.length; index++) {
    sum = Math.imul(sum, 31) + text.charCodeAt(index) >>> 0;
  }
  return sum.toString(16);
}
