import { type Language, languageOf, LANGUAGES } from "../../../runners/mod.ts";
import { Failure } from "../../errors/failure.ts";

/** No program in any of the languages starts with a Markdown code fence. */
const OPENING = /^\s*(`{3,}|~{3,})[ \t]*([\w+-]*)[^\n`]*\n/;

/** Takes a source out of the Markdown fence that surrounds it, and reads the fence's language. */
export function unfence(text: string): { source: string; language?: Language } {
  const [opening, fence, tag] = OPENING.exec(text) ?? [];
  if (!opening) return { source: text };
  const lines = text.slice(opening.length).trimEnd().split("\n");
  const closing = lines.findIndex((line) => line.trimEnd() === fence);
  // With text after the block it is unclear what the source is, and `refuseFence` will say so.
  if (closing !== lines.length - 1) return { source: text };
  const named = tag.toLowerCase();
  return {
    source: `${lines.slice(0, closing).join("\n")}\n`,
    language: LANGUAGES.find((language) => language === named) ?? languageOf(`.${named}`),
  };
}

export function refuseFence(source: string): void {
  const fence = OPENING.exec(source)?.[1];
  if (fence) throw new Failure(`The source starts with a Markdown fence (${fence}). ${ADVICE}`);
}

/** A sentence to add when a source does not parse, if one of its lines is a fence. */
export function describeFence(source: string): string | undefined {
  const line = source.split("\n").findIndex((line) => line.startsWith("```")) + 1;
  return line > 0 ? `Line ${line} looks like a Markdown fence. ${ADVICE}` : undefined;
}

const ADVICE = "The source must be the code alone, without the fence and any text around it.";
