/**
 * Matches the characters that can move the cursor, or restyle, reorder or hide text: controls other
 * than tab and line feed, format characters (bidi, zero width, tags), line separators, lone
 * surrogates, and the Hangul letters that are drawn blank.
 */
const CONTROLS = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\u115f\u1160\u3164\uffa0]/gu;

/** Uses JSON's escapes, so that JSON text keeps its meaning. */
function escape(character: string): string {
  return character.split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}

/** Escapes every character that a terminal would act on instead of showing. */
export function escapeControls(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, escape);
}

/** Escapes text and joins its lines, so that it cannot imitate a line of toolkiln's output. */
export function oneLine(text: string): string {
  return escapeControls(text.replace(/[\t\n\r ]+/g, " ").trim());
}

export function indent(text: string, margin = "  "): string {
  return text.split("\n").map((line) => margin + line).join("\n");
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}
