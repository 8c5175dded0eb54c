import { Failure } from "../../lib/errors/failure.ts";

/** Line and column count from 1. */
export interface Position {
  line: number;
  column?: number;
  path?: string;
}

const MARGIN = 80;

/** A syntax error that shows its line, with a caret under the column. */
export function syntaxFailure(message: string, source: string, at: Position): Failure {
  const text = (source.split(/\r?\n/, at.line)[at.line - 1] ?? "").replaceAll("\t", " ");
  const column = at.column ?? Math.max(text.search(/\S/), 0) + 1;
  const from = Math.max(0, column - 1 - MARGIN);
  const place = `${at.path ? `${at.path}, ` : ""}line ${at.line}, column ${column}`;
  const shown = text.slice(from, column + MARGIN).toWellFormed();
  const caret = "^".padStart(column - from);
  return new Failure(`Syntax error at ${place}: ${message}\n    ${shown}\n    ${caret}`);
}
