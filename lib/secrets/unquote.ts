/*
 * Languages quote text in many ways, and quote it again when it is nested, but all of them do only
 * two things. They write a character as an escape that holds its number, and they add or change
 * white space, quotation marks, backslashes and plus signs. So two texts are compared by their
 * significant characters: those that remain once escapes are read and these marks are left out.
 */

const INSIGNIFICANT = new Uint8Array(128).fill(1, 0, 33);
for (const mark of "\"'`\\+\x7f") INSIGNIFICANT[mark.charCodeAt(0)] = 1;

const BACKSLASH = 0x5c;
const PERCENT = 0x25;
/** Each further round of URL encoding puts `25` after the percent sign. */
const AFTER_PERCENT = /(?:25){0,4}([\da-fA-F]{2})/y;
const AMPERSAND = 0x26;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const AFTER_AMPERSAND = /(?:amp;){0,4}(?:#(\d{1,5})|#x([\da-f]{1,4})|(amp|lt|gt|quot|apos));/iy;
const AFTER_BACKSLASH =
  /[ux]\{([\da-fA-F]{1,5})\}|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([0-3][0-7]{2})|[abefnrtv]/y;

/** Receives one UTF-16 code unit, and the range of the text that spells it. */
export type Visitor = (unit: number, start: number, end: number) => void;

/** Visits the significant characters of `text` in order, in linear time. */
export function visitSignificant(text: string, visit: Visitor): void {
  let backslashesStart = -1;
  for (let start = 0, end = 0; start < text.length; start = end) {
    let code = text.charCodeAt(end++);
    if (code === PERCENT) {
      const escape = matchAt(AFTER_PERCENT, text, end);
      if (escape) {
        code = parseInt(escape[1], 16);
        end += escape[0].length;
      }
    }
    const entity = code === AMPERSAND && matchAt(AFTER_AMPERSAND, text, end);
    if (entity) {
      const [whole, decimal, hex, name] = entity;
      code = name ? ENTITIES[name.toLowerCase()].charCodeAt(0) : Number(decimal ?? `0x${hex}`);
      end += whole.length;
    }
    if (code === BACKSLASH) {
      if (backslashesStart < 0) backslashesStart = start;
      const escape = matchAt(AFTER_BACKSLASH, text, end);
      if (!escape) continue;
      code = codeOf(escape);
      end += escape[0].length;
    }
    if (backslashesStart >= 0) start = backslashesStart;
    backslashesStart = -1;
    if (code > 0xffff) {
      const pair = String.fromCodePoint(code);
      visit(pair.charCodeAt(0), start, end);
      visit(pair.charCodeAt(1), start, end);
    } else if (code >= 128 || !INSIGNIFICANT[code]) visit(code, start, end);
  }
}

export function significantCharacters(text: string): string {
  let kept = "";
  visitSignificant(text, (unit) => kept += String.fromCharCode(unit));
  return kept;
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** An escape by letter, such as `\n`, stands for a control character. Which one does not matter. */
function codeOf([, braced, byte, unit, wide, octal]: RegExpExecArray): number {
  return octal ? parseInt(octal, 8) : parseInt(braced ?? byte ?? unit ?? wide ?? "0", 16);
}
