export type IdKind = "job" | "result" | "run";

/** An ID is short, since a model must copy it, and cannot be guessed, since clients share a server. */
export function newId(kind: IdKind): string {
  return `${kind}-${crypto.getRandomValues(new Uint8Array(8)).toHex()}`;
}

export function isId(kind: IdKind, text: string): boolean {
  return new RegExp(`^${kind}-[0-9a-f]{16}$`).test(text);
}
