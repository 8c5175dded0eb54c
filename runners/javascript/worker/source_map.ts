const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const { atob } = globalThis;

function numbersOf(segment: string): number[] {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
    value = shift = 0;
  }
  return numbers;
}

/**
 * The source line of a position in generated code. All count from 1. The `SourceMap` of
 * `node:module` would add 40 ms to a tool's first error.
 */
export function originalLine(map: string, line: number, column: number): number {
  const rows: string[] = JSON.parse(atob(map)).mappings.split(";", line);
  let original = 1;
  for (const [index, row] of rows.entries()) {
    let at = 0;
    for (const [place, segment] of row.split(",").entries()) {
      const [columns = 0, , lines = 0] = numbersOf(segment);
      at += columns;
      if (index === line - 1 && place > 0 && at >= column) return original;
      original += lines;
    }
  }
  return original;
}
