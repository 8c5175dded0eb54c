import { UsageFailure } from "../../errors/failure.ts";
import { didYouMean } from "../../text/nearest.ts";

/** Makes the error for a word outside `choices`. It suggests the nearest, or else lists them. */
export function notOneOf(what: string, word: string, choices: readonly string[]): UsageFailure {
  const advice = didYouMean(word, choices) || ` Choose from: ${choices.join(", ")}.`;
  return new UsageFailure(`Unknown ${what} "${word}".${advice}`);
}

export function wholeNumber(what: string, text: string, least = 1): number {
  const value = Number(text);
  if (/^\d+$/.test(text) && Number.isSafeInteger(value) && value >= least) return value;
  throw new UsageFailure(`${what} must be a whole number, ${least} or more; found "${text}".`);
}
