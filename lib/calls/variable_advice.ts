import { describeBinding } from "../network/binding.ts";
import { commandFor } from "../project/commands.ts";
import type { Project } from "../project/project.ts";
import type { ToolVariables } from "../secrets/tool_variables.ts";
import type { Advice } from "./advice.ts";

/** Names the variables of a failed call that had no value, or only a placeholder. */
export function adviseOnVariables({ unset, bindings }: ToolVariables, owner: Project): Advice[] {
  return [
    ...unset.map((name): Advice => ({
      text: `${name} is declared but has no value.`,
      remedies: [{ action: "set_secret", name, command: commandFor(owner, ["secret set"], name) }],
    })),
    ...bindings.map(([name, binding]) => ({
      text: `${name} holds a placeholder. It becomes the secret only in a credential's header or ` +
        `query parameter, over HTTPS or the loopback, ${describeBinding(binding)}.`,
    })),
  ];
}
