/** Tells a reader which values were replaced, so that `[masked NAME]` is not taken for data. */
export function maskingNote(names: string[] = []): string {
  return names.map((name) => `The value of ${name} was masked in this reply.`).join("\n");
}
