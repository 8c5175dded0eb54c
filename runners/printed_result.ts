import { type Json, parseExact } from "../lib/json/exact.ts";
import type { Reply } from "./wire.ts";

/** Only text with an escaped surrogate, or a vast number, can parse to what JSON cannot hold. */
const SUSPECT = /\\ud[89a-f]|e\+?\d{3}|\d{309}/i;

/** What a tool printed: as it is if it is JSON, so that every digit stays, else as trimmed text. */
export function resultOf(stdout: string): Reply {
  const text = stdout.trim();
  try {
    JSON.parse(text);
  } catch {
    return { json: JSON.stringify(text) };
  }
  const message = SUSPECT.test(text) && flawIn(parseExact(text), "result");
  if (message) return { fault: { type: "ResultError", message } };
  // Valid JSON has line ends only between its tokens.
  return { json: text.replace(/[\r\n]\s*/g, "") };
}

function flawIn(value: Json, place: string): string | undefined {
  if (typeof value === "string" && !value.isWellFormed()) {
    return `There is a lone surrogate, which is not text, at ${place}.`;
  }
  if (value === Infinity || value === -Infinity) {
    return `The number at ${place} is so large that it reads as infinity.`;
  }
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const step = Array.isArray(value) ? `[${key}]` : `.${key}`;
    const flaw = flawIn(key, `a key of ${place}`) ?? flawIn(item, place + step);
    if (flaw) return flaw;
  }
}
