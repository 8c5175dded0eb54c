/**
 * What could move the cursor, restyle, reorder or hide text: controls but tab and line feed, format
 * characters (bidi, zero width, tags), line separators, lone surrogates, and the blank letters.
 */
const ACTIVE = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\u115f\u1160\u3164\uffa0]/gu;

/** As JSON writes it, so that JSON text keeps its meaning. */
function escape(character: string): string {
  return character.split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}

/** Text that a terminal shows and does not obey. */
export function escapeControls(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(ACTIVE, escape);
}

/** Plain text that cannot pass for a further line of ours. */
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
