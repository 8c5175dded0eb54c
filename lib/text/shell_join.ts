/** Joins words into a shell command, quoting any that the shell would split or expand. */
export function shellJoin(words: readonly string[]): string {
  return words.map(quote).join(" ");
}

function quote(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  if (Deno.build.os === "windows") return `"${word.replaceAll('"', '""')}"`;
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
