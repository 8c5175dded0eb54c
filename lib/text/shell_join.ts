/** A command as it can be pasted into a shell, each word staying one word and plain text. */
export function shellJoin(words: readonly string[]): string {
  return words.map(quote).join(" ");
}

function quote(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  if (Deno.build.os === "windows") return `"${word.replaceAll('"', '""')}"`;
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
