/**
 * These functions find where JSONC values end without parsing them, which keeps a small edit of a
 * large file quick. They do not check that the skipped text is valid; the parser does.
 */

const TRIVIA = /[ \t\r\n]+|\/\/[^\r\n]*|\/\*[^]*?\*\//y;
const SCALAR = /[\w.+-]+/y;
const STRUCTURE = /["/[\]{}]/g;
const QUOTE_OR_SLASH = /["/]/g;

/** Returns the offset after the whitespace and comments that start at `at`. */
export function endOfTrivia(text: string, at: number): number {
  for (TRIVIA.lastIndex = at; TRIVIA.test(text);) at = TRIVIA.lastIndex;
  return at;
}

/** Returns the offset after the value that starts at `at`. */
export function endOfValue(text: string, at: number): number {
  if (text[at] === '"') return endOfString(text, at);
  if (text[at] !== "{" && text[at] !== "[") return endOf(SCALAR, text, at);
  let depth = 0;
  do {
    at = endOf(STRUCTURE, text, at);
    const mark = text[at - 1];
    if (mark === '"') at = endOfString(text, at - 1);
    else if (mark === "/") at = endOf(TRIVIA, text, at - 1);
    else depth += mark === "{" || mark === "[" ? 1 : -1;
  } while (depth > 0);
  return at;
}

export function commentsIn(text: string): string[] {
  const comments: string[] = [];
  for (QUOTE_OR_SLASH.lastIndex = 0; QUOTE_OR_SLASH.test(text);) {
    const start = QUOTE_OR_SLASH.lastIndex - 1;
    const end = text[start] === '"' ? endOfString(text, start) : endOf(TRIVIA, text, start);
    if (text[start] === "/") comments.push(text.slice(start, end));
    QUOTE_OR_SLASH.lastIndex = end;
  }
  return comments;
}

function endOfString(text: string, at: number): number {
  for (;;) {
    at = text.indexOf('"', at + 1);
    if (at < 0) throw new SyntaxError("A string is not closed.");
    let escapes = 0;
    while (text[at - escapes - 1] === "\\") escapes++;
    if (escapes % 2 === 0) return at + 1;
  }
}

function endOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  if (!pattern.test(text)) throw new SyntaxError(`The JSON breaks off at offset ${at}.`);
  return pattern.lastIndex;
}
