import { describeFault } from "../../lib/workers/outcome.ts";
import { BUILTINS } from "../../lib/mcp/builtins/mod.ts";
import { withRemedies } from "../../lib/mcp/remedies.ts";
import { findProject } from "../../lib/project/project.ts";
import { parseExact } from "../../lib/json/exact.ts";
import { openKiln } from "../../lib/kiln/open.ts";

/** A context in which the user says yes to every prompt. */
export const YES = { ask: () => Promise.resolve("approved") };

/**
 * The real core on a scratch project (see scratch.ts). Use with `await using`. `options` are any
 * of KilnOptions, such as `{ standing: { read: true } }`.
 */
export function open(space, options = {}) {
  const project = findProject({ projectDir: space.project }, (name) => space.env[name]);
  const kiln = openKiln(project, {
    actor: "agent",
    noPersist: false,
    readOnly: false,
    trustCatalog: false,
    timeoutMs: 30_000,
    standing: {},
    interpreters: {},
    reservedNames: () => Promise.resolve([...BUILTINS.keys()]),
    ...options,
  });
  return {
    ...kiln,
    /** Adds a tool that takes any arguments unless `fields` say otherwise, and approves it. */
    grant: (fields) =>
      kiln.add({ description: "A test tool", input_schema: { type: "object" }, ...fields }, YES),
    /** The returned value. Throws with the whole error text if the call failed. */
    async result(name, args = {}, context = {}) {
      const outcome = await kiln.call(name, args, context);
      if (outcome.fault) {
        throw new Error(withRemedies(describeFault(outcome), outcome.fault.remedies));
      }
      return parseExact(outcome.json);
    },
    [Symbol.asyncDispose]: () => kiln.close(),
  };
}
