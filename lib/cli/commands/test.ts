import { Failure, UsageFailure } from "../../errors/failure.ts";
import type { ExampleReport, Kiln, Tool } from "../../kiln/kiln.ts";
import { count } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, LISTING_FLAGS } from "../arguments/flags.ts";
import { print } from "../terminal/print.ts";
import { withRemedies } from "../remedies.ts";
import { attended, withKiln } from "../session.ts";
import { exampleText, failureText } from "../views/change.ts";

export const command: Command = {
  operands: ["[NAME]"],
  summary: "Run the examples of one tool, or of all",
  flags: [...DATA_FLAGS, ...LISTING_FLAGS],
  examples: ["square", "--trust-catalog --allow-read=data"],
  run,
};

/** `error` says why the examples could not be run at all, which counts as one failure. */
interface Verdict {
  name: string;
  examples: ExampleReport[];
  error?: string;
}

function run({ operands: [name], flags }: Invocation): Promise<number> {
  return withKiln(flags, async (kiln) => {
    const chosen = name === undefined ? kiln.tools() : [kiln.tool(name)];
    const testable = chosen.filter(({ entry }) => !entry || entry.examples?.length);
    const tools: Verdict[] = [];
    for (const tool of testable) {
      const verdict = await verdictOn(tool, kiln);
      tools.push(verdict);
      if (flags.json) continue;
      if (verdict.error) console.log(failureText(tool.name, verdict.error));
      for (const example of verdict.examples) console.log(exampleText(tool.name, example));
    }
    const outcomes = tools.flatMap(({ examples, error }) =>
      error ? [false] : examples.map(({ passed }) => passed)
    );
    const passed = outcomes.filter(Boolean).length;
    const failed = outcomes.length - passed;
    const untested = chosen.length - testable.length;
    const note = untested > 0 ? `; ${count(untested, "tool")} without examples` : "";
    print(
      flags,
      { passed, failed, untested, tools },
      () => `${passed} passed, ${failed} failed${note}`,
    );
    return failed > 0 ? 1 : 0;
  });
}

async function verdictOn({ name, state, problem }: Tool, kiln: Kiln): Promise<Verdict> {
  if (state === "invalid") return { name, examples: [], error: problem ?? "It is invalid." };
  try {
    return { name, examples: await attended((context) => kiln.test(name, context)) };
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof UsageFailure) throw error;
    return { name, examples: [], error: withRemedies(error.message, error.remedies) };
  }
}
