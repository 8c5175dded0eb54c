import { type Json, parseExact, stringifyExact } from "../lib/json/exact.ts";
import type { Fault, Reply } from "./wire.ts";

/** Only text with an escaped surrogate, or a vast number, can parse to what JSON cannot hold. */
const MAY_BE_UNFIT = /\\ud[89a-f]|e\+?\d{3}|\d{309}/i;

/**
 * The result of a tool that prints it. An object or array that parses is JSON. A scalar is JSON only
 * if nothing is lost by that, so `7` is a number and the version `1.10` is text.
 */
export function resultOf(stdout: string): Reply {
  if (!isJson(stdout)) return { json: JSON.stringify(withoutFinalNewlines(stdout)) };
  const message = MAY_BE_UNFIT.test(stdout) && describeUnfit(parseExact(stdout), "result");
  if (message) return { fault: { type: "ResultError", message } };
  // The text is passed on so that every digit stays. JSON has line ends only between its tokens.
  return { json: stdout.trim().replace(/[\r\n]\s*/g, "") };
}

/** The error of a command that failed. Its standard error is the logs, so it is not repeated. */
export function commandFailure(summary: string, stdout: string): Fault {
  const printed = withoutFinalNewlines(stdout);
  const message = printed ? `${summary}\n\nStandard output:\n${printed}` : summary;
  return { type: "CommandFailed", message };
}

function isJson(text: string): boolean {
  try {
    const value = JSON.parse(text);
    if (typeof value === "object") return true;
    return stringifyExact(parseExact(text)) === text.trim();
  } catch {
    return false;
  }
}

/** A pattern that ends in `+$` would take quadratic time on many blank lines. */
function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n") end -= text[end - 2] === "\r" ? 2 : 1;
  return text.slice(0, end);
}

/** Says where `value` holds something that a client could not read back, if it does. */
function describeUnfit(value: Json, place: string): string | undefined {
  if (typeof value === "string" && !value.isWellFormed()) {
    return `There is a lone surrogate, which is not text, at ${place}.`;
  }
  if (value === Infinity || value === -Infinity) {
    return `The number at ${place} is so large that it reads as infinity.`;
  }
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const step = Array.isArray(value) ? `[${key}]` : `.${key}`;
    const unfit = describeUnfit(key, `a key of ${place}`) ?? describeUnfit(item, place + step);
    if (unfit) return unfit;
  }
}
