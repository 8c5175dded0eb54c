import { Failure, UsageFailure } from "../../errors/failure.ts";
import type { ApprovalRequest, Kiln } from "../../kiln/kiln.ts";
import { oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { CATALOG_FLAGS } from "../arguments/flags.ts";
import { withRemedies } from "../remedies.ts";
import { review } from "../views/review.ts";
import { attended, hasUser, withKiln } from "../session.ts";
import { exampleText, failureText } from "../views/change.ts";

export const command: Command = {
  operands: ["[NAME]"],
  summary: "Review a pending tool, and allow it",
  flags: [...CATALOG_FLAGS, "all"],
  examples: ["report", "--all"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<number> {
  if ((name === undefined) === !flags.all) {
    throw new UsageFailure("Name one tool, or pass --all. Usage: toolkiln approve NAME|--all");
  }
  return withKiln(flags, async (kiln) => {
    const names = flags.all
      ? kiln.tools().filter(({ state }) => state === "pending").map((tool) => tool.name)
      : [kiln.tool(name).name];
    if (!hasUser()) {
      throw new UsageFailure(
        "approve needs a terminal, at which you type y. In a script, pass the --allow-* flags " +
          "and --trust-catalog to the command that runs the tool.",
      );
    }
    return await approveTogether(names, kiln);
  });
}

/** Asks one question about these tools, and returns the exit status. */
export async function approveTogether(names: string[], kiln: Kiln): Promise<number> {
  let status = 0;
  // One tool that cannot be approved does not hold up the others.
  const attempt = async (tool: string, work: () => Promise<boolean>): Promise<void> => {
    try {
      if (!await work()) status = 1;
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof UsageFailure) throw error;
      console.error(failureText(tool, withRemedies(error.message, error.remedies)));
      status = 1;
    }
  };
  const requests: ApprovalRequest[] = [];
  for (const tool of names) {
    await attempt(tool, async () => {
      const request = await kiln.request(tool);
      if (request) requests.push(request);
      return true;
    });
  }
  if (requests.length === 0) {
    if (status === 0) console.log("Nothing waits for approval.");
    return status;
  }
  if (!await review(requests)) throw new Failure("Nothing was approved.");
  for (const request of calledFirst(requests)) {
    await attempt(request.name, () => approve(request, kiln));
  }
  return status;
}

/** A tool's examples can pass only once the tools that it calls are approved. */
function calledFirst(requests: ApprovalRequest[]): ApprovalRequest[] {
  const left = new Map(requests.map((request) => [request.name, request]));
  const take = (name: string): ApprovalRequest[] => {
    const request = left.get(name);
    left.delete(name);
    return request ? [...(request.entry.permissions?.tools ?? []).flatMap(take), request] : [];
  };
  return requests.flatMap(({ name }) => take(name));
}

/** Records the approval, and returns whether the tool's examples passed. */
async function approve(request: ApprovalRequest, kiln: Kiln): Promise<boolean> {
  const examples = await attended(({ onProgress }) => kiln.approve(request, { onProgress }));
  console.log(`Approved ${oneLine(request.name)}.`);
  for (const example of examples) console.log(exampleText(request.name, example));
  return examples.every(({ passed }) => passed);
}
