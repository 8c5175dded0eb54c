import { type Json, stringifyExact } from "../exact.ts";
import type { Container } from "./container.ts";

/** The line ending and indentation at one position in a file. */
export interface Layout {
  eol: string;
  /** One level of indentation. */
  step: string;
  indent: string;
}

export function layoutOf(text: string): Layout {
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  return { eol, step: /[\r\n]([ \t]{1,8})"/.exec(text)?.[1] ?? "  ", indent: "" };
}

/** Returns the layout of a container's items, given the container's own layout. */
export function layoutWithin({ items }: Container, outer: Layout): Layout {
  const lead = items[0]?.lead ?? "";
  const line = Math.max(lead.lastIndexOf("\n"), lead.lastIndexOf("\r"));
  const indent = line < 0 ? outer.indent + outer.step : /^[ \t]*/.exec(lead.slice(line + 1))![0];
  return { ...outer, indent };
}

export function render(value: Json, { eol, step, indent }: Layout): string {
  return stringifyExact(value, 1).replace(
    /\n */g,
    (line) => eol + indent + step.repeat(line.length - 1),
  );
}

/** Puts comments on lines of their own, ahead of the spaces and comments in `trivia`. */
export function withComments(comments: string[], trivia: string, { eol, indent }: Layout): string {
  if (comments.length === 0) return trivia;
  const lines = comments.map((comment) => eol + indent + comment).join("");
  return lines + (/^[\r\n]/.test(trivia) ? "" : eol + indent) + trivia;
}
