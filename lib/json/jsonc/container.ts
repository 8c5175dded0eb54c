import { commentsIn, endOfTrivia, endOfValue } from "./scan.ts";

/** One element or member with the text around it, in the order `lead head value gap , trail`. */
export interface Item {
  /** The whitespace and comments before the item. */
  lead: string;
  /** The text `"key": ` for an object's member, and empty for an array's element. */
  head: string;
  key?: string;
  value: string;
  /** The whitespace and comments between the value and its comma. */
  gap: string;
  /** The comment at the end of the item's line. */
  trail: string;
}

/** An object or array that is split one level deep. Joining it gives the original text. */
export interface Container {
  open: string;
  /** The comment at the end of the opening bracket's line. */
  openingComment: string;
  items: Item[];
  trailingComma: boolean;
  /** The whitespace and comments before the closing bracket. */
  tail: string;
}

const CLOSE: Record<string, string> = { "{": "}", "[": "]" };
const COMMENT_ENDING_LINE = /^(?:[ \t]*(?:\/\/[^\r\n]*|\/\*(?:(?!\*\/)[^\r\n])*\*\/))(?=[\r\n])/;

/** Treats a file as one item, whose value is empty if the file has none. Throws `SyntaxError`. */
export function splitDocument(text: string): Item {
  const start = endOfTrivia(text, text.startsWith("\uFEFF") ? 1 : 0);
  const end = start < text.length ? endOfValue(text, start) : start;
  if (endOfTrivia(text, end) < text.length) throw new SyntaxError("Text follows the JSON.");
  const [lead, value, trail] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
  return { lead, head: "", value, gap: "", trail };
}

export function joinDocument({ lead, value, trail }: Item): string {
  return lead + value + trail;
}

/** Splits the text of one object or array into its items. Throws `SyntaxError`. */
export function splitContainer(text: string): Container {
  let at = 1;
  const upTo = (end: number): string => text.slice(at, at = end);
  const trivia = (): string => upTo(endOfTrivia(text, at));
  const open = text[0];
  const items: Item[] = [];
  const first = splitLine(trivia());
  let lead = first.rest;
  let comma = true;
  while (text[at] !== CLOSE[open]) {
    if (!comma) throw new SyntaxError("A comma is missing.");
    let head = "";
    let key: string | undefined;
    if (open === "{") {
      head = upTo(endOfValue(text, at));
      key = JSON.parse(head);
      head += trivia();
      if (typeof key !== "string" || text[at] !== ":") throw new SyntaxError("A name is missing.");
      head += upTo(at + 1) + trivia();
    }
    const value = upTo(endOfValue(text, at));
    const gap = trivia();
    comma = text[at] === ",";
    if (comma) at++;
    const after = splitLine(comma ? trivia() : gap);
    items.push({ lead, head, key, value, gap: comma ? gap : "", trail: after.comment });
    lead = after.rest;
  }
  const trailingComma = comma && items.length > 0;
  return { open, openingComment: first.comment, items, trailingComma, tail: lead };
}

export function joinContainer(container: Container, eol: string): string {
  const { open, openingComment, items, trailingComma, tail } = container;
  const pieces = [open, openingComment];
  let comment = openingComment;
  // Text after a line comment must start on a new line, or it would join the comment.
  const afterComment = (space: string): string =>
    comment && !/^[\r\n]/.test(space) ? eol + space : space;
  items.forEach(({ lead, head, value, gap, trail }, index) => {
    const comma = trailingComma || index < items.length - 1 ? "," : "";
    pieces.push(afterComment(lead), head, value, gap, comma, trail);
    comment = trail;
  });
  pieces.push(afterComment(tail), CLOSE[open]);
  return pieces.join("");
}

export function commentsOf({ lead, head, value, gap, trail }: Item): string[] {
  return [lead, head, value, gap, trail].flatMap(commentsIn);
}

function splitLine(trivia: string): { comment: string; rest: string } {
  const comment = trivia.includes("/") ? COMMENT_ENDING_LINE.exec(trivia)?.[0] ?? "" : "";
  return { comment, rest: trivia.slice(comment.length) };
}
