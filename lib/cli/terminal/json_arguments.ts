import { messageOf, UsageFailure } from "../../errors/failure.ts";
import { type Json, parseExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { stripBom } from "../../text/normalize.ts";
import { readInput } from "./input.ts";

/** The core holds arguments to their limit. Indentation and escapes make the text longer. */
const MOST_TEXT_BYTES = LIMITS.argumentBytes * 8;

/** Reads a call's arguments from an operand, or from standard input if that is `-`. */
export async function readArguments(operand = "{}"): Promise<Json> {
  const text = operand === "-" ? await readInput(operand, MOST_TEXT_BYTES) : operand;
  try {
    return parseExact(stripBom(text));
  } catch (error) {
    throw new UsageFailure(
      `The arguments are not JSON: ${messageOf(error)}. Pass one object, such as '{"n": 7}'.`,
    );
  }
}
