import { stringifyExact } from "../../json/exact.ts";
import type { Change, ExampleReport } from "../../kiln/kiln.ts";
import { escapeControls, indent, oneLine, shorten } from "../../text/plain_text.ts";
import { withRemedies } from "../remedies.ts";
import { paint } from "../terminal/style.ts";
import { STATE_STYLES } from "./entry.ts";

const VERBS = { added: "Added", edited: "Changed", restored: "Restored" };

export function changeText(change: Change): string {
  const { name, status, revision, state, input_schema, examples = [] } = change;
  const approval = withRemedies(change.approval, change.remedies);
  return [
    `${VERBS[status]} ${oneLine(name)}: revision ${revision}, ${
      paint(STATE_STYLES[state], state)
    }.`,
    ...input_schema ? [`Inferred schema: ${escapeControls(stringifyExact(input_schema))}`] : [],
    ...examples.map((example) => exampleText(name, example)),
    ...approval ? [escapeControls(approval)] : [],
  ].join("\n");
}

export function exampleText(name: string, report: ExampleReport): string {
  const call = shorten(oneLine(`${name} ${stringifyExact(report.arguments)}`), 120);
  if (report.passed) return `${paint("green", "ok")}    ${call}`;
  const { error, expected = null, result = null, remedies } = report;
  return failureText(
    call,
    withRemedies(
      error ?? `expected ${stringifyExact(expected)}\nactual   ${stringifyExact(result)}`,
      remedies,
    ),
  );
}

export function failureText(what: string, why: string): string {
  return `${paint("red", "FAIL")}  ${oneLine(what)}\n${indent(escapeControls(why), "      ")}`;
}
