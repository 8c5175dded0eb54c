import { Mask } from "../secrets/mask.ts";
import type { ToolConfig } from "./tool_config.ts";

/** The tools that take part in one outermost call. Any of them may hand its credentials to another. */
export class CallTree {
  readonly #members = new Set<ToolConfig>();
  readonly #mask = new Mask();

  join(config: ToolConfig): void {
    const members = [...this.#members.add(config)];
    // A kept-alive worker can repeat in a later call what it was handed in this one.
    for (const keeper of members.filter(({ keepAlive }) => keepAlive)) {
      for (const { credentials } of members) {
        credentials.forEach((one) => keeper.credentials.add(one));
      }
    }
  }

  /** The mask for every credential that a member may hold by now. */
  get mask(): Mask {
    for (const { credentials } of this.#members) credentials.forEach((one) => this.#mask.add(one));
    return this.#mask;
  }
}
