/**
 * How many columns text takes at most on a terminal. Counting too many only wraps a line early,
 * so every character that might be wide counts as two.
 */
export function columnsOf(text: string): number {
  let columns = 0;
  for (const character of text) columns += character === "\t" ? 8 : character < "\u1100" ? 1 : 2;
  return columns;
}

/**
 * Breaks a line into rows of at most `width` columns, after a space where one is near. Each further
 * row starts with `margin`, so that no part of the line can pass for a line of its own.
 */
export function wrap(line: string, { width, margin }: { width: number; margin: string }): string[] {
  const rows: string[] = [];
  let [row, columns] = ["", 0];
  for (const character of line) {
    if (columns + columnsOf(character) > width) {
      const space = row.lastIndexOf(" ") + 1;
      const end = space > row.length / 2 ? space : row.length;
      rows.push(row.slice(0, end));
      row = margin + row.slice(end);
      columns = columnsOf(row);
    }
    row += character;
    columns += columnsOf(character);
  }
  return [...rows, row];
}
