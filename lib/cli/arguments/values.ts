import { UsageFailure } from "../../errors/failure.ts";
import { didYouMean } from "../../text/nearest.ts";

/** A word that is none of `choices`: names the nearest, or else all of them. */
export function notOneOf(what: string, word: string, choices: readonly string[]): UsageFailure {
  const advice = didYouMean(word, choices) || ` Choose from: ${choices.join(", ")}.`;
  return new UsageFailure(`Unknown ${what} "${word}".${advice}`);
}

export function wholeNumber(what: string, text: string, least = 1): number {
  const value = Number(text);
  if (/^\d+$/.test(text) && Number.isSafeInteger(value) && value >= least) return value;
  throw new UsageFailure(`${what} must be a whole number, ${least} or more; found "${text}".`);
}
