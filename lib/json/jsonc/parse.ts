import { printParseErrorCode, visit } from "jsonc-parser";
import { UsageFailure } from "../../errors/failure.ts";
import { exactNumber, type Json, type JsonObject, parseExact } from "../exact.ts";
import { stripBom } from "../../text/normalize.ts";

const SYNTAX_ERRORS: Record<string, string> = {
  InvalidSymbol: "this is not JSON; names and text need double quotes",
  InvalidNumberFormat: "this is not a JSON number",
  PropertyNameExpected: "a name in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more text after the end of the JSON",
  UnexpectedEndOfComment: "a /* comment is never closed",
  UnexpectedEndOfString: "a string is not closed on its line",
  UnexpectedEndOfNumber: "a number is cut short",
  InvalidUnicode: "a \\u escape needs four hex digits",
  InvalidEscapeCharacter: "a string has an unknown escape; write a backslash as \\\\",
  InvalidCharacter: "a string holds a raw tab or control character; write a tab as \\t",
};

/**
 * Parses JSON that may have comments, trailing commas and a byte-order mark. Text with no value
 * gives `undefined`. An error gives its position but quotes nothing, as the file may hold secrets.
 */
export function parseJsonc(text: string, file: string): Json | undefined {
  try {
    return parseExact(text);
  } catch {
    // The native parser is many times faster, but reads strict JSON only.
  }
  try {
    return parseLoosely(stripBom(text), file);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new UsageFailure(`${file} is nested too deeply to read. Flatten it.`);
  }
}

function parseLoosely(text: string, file: string): Json | undefined {
  const document: Json[] = [];
  const open: (Json[] | JsonObject)[] = [document];
  let key = "";
  const add = (value: Json): void => {
    const parent = open.at(-1)!;
    if (Array.isArray(parent)) parent.push(value);
    else {
      // Plain assignment to the key `__proto__` would set the prototype.
      const property = { value, enumerable: true, writable: true, configurable: true };
      Object.defineProperty(parent, key, property);
    }
  };
  const begin = (container: Json[] | JsonObject): void => {
    add(container);
    open.push(container);
  };
  visit(text, {
    onObjectBegin: () => begin({}),
    onArrayBegin: () => begin([]),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty: (name) => void (key = name),
    onLiteralValue: (value, at, length) =>
      add(typeof value === "number" ? exactNumber(text.slice(at, at + length)) : value),
    onError: (code, at, _length, line, column) => {
      const problem = /^(<{7}|={7}|>{7})/.test(text.slice(at, at + 7))
        ? "a Git merge conflict is unresolved"
        : SYNTAX_ERRORS[printParseErrorCode(code)] ?? "this is not JSON";
      throw new UsageFailure(
        `${file}:${line + 1}:${column + 1}: ${problem} (line ${line + 1}, column ${column + 1}). ` +
          "Repair the file by hand; it is left as it is until then.",
      );
    },
  }, { allowTrailingComma: true, allowEmptyContent: true });
  return document[0];
}
