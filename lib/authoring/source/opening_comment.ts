/** Lines meant for an interpreter, an editor or a linter, and licence headers. */
const DIRECTIVE =
  /^(!|-\*-|(en)?coding[:=]|frozen_string_literal|shellcheck |rubocop:|deno-|eslint-|@ts-|ruff:|mypy:|<reference |SPDX-|Copyright )/i;
const SCRIPT_HEADER = /^# \/\/\/ script\s[^]*?^# \/\/\/\s*$/m;
const LINE_COMMENT = /^(?:#+|\/\/+)(.*)/;
const BLOCK = /^(?:r?("""|''')([^]*?)\1|\/\*+([^]*?)\*\/)/;

const MOST_READ = 10_000;

/** The first paragraph of the comment or docstring with which a source file opens. */
export function openingComment(source: string): string | undefined {
  const opening = source.slice(0, MOST_READ).replace(SCRIPT_HEADER, "");
  const lines = opening.split(/\r\n?|\n/).map((line) => line.trim());
  const code = lines.findIndex((line) => line !== "" && !LINE_COMMENT.test(line));
  const comments = (code < 0 ? lines : lines.slice(0, code))
    .map((line) => LINE_COMMENT.exec(line)?.[1] ?? "");
  const [, , docstring, block] = BLOCK.exec(code < 0 ? "" : lines.slice(code).join("\n")) ?? [];
  const inBlock = (docstring ?? block?.replace(/^\*+/gm, "") ?? "").split("\n");
  return firstParagraph(inBlock) ?? firstParagraph(comments);
}

function firstParagraph(lines: string[]): string | undefined {
  const prose = lines.map((line) => line.trim())
    .map((line) => DIRECTIVE.test(line) || line.startsWith("@") ? "" : line);
  return prose.join("\n").trim().split("\n\n")[0].replaceAll("\n", " ") || undefined;
}
