import assert from "node:assert/strict";
import { parseExact } from "../../lib/json/exact.ts";
import { run } from "../support/product.ts";

export const SQUARE = `/** Squares a number. */
export function main({ n }: { n: number }) {
  return n * n;
}
`;

/** A catalog entry for a JavaScript tool that takes any arguments. */
export function entry(name, source, fields = {}) {
  const input_schema = { type: "object" };
  return {
    name,
    description: "For a test.",
    language: "javascript",
    source,
    input_schema,
    ...fields,
  };
}

/** The command line in a scratch space. Each method checks the exit status. */
export function cliIn(space) {
  const expect = async (status, args, options) => {
    const done = await run(space, args, options);
    assert.equal(done.code, status, `${args.join(" ")}\n${done.stdout}${done.stderr}`);
    assert.doesNotMatch(done.stderr, /Uncaught/);
    return done;
  };
  const ok = async (args, options) => (await expect(0, args, options)).stdout;
  const json = async (args, options) => parseExact(await ok(["--json", ...args], options));
  return {
    expect,
    ok,
    json,
    add: (...given) => json(["add", "-"], { stdin: JSON.stringify(entry(...given)) }),
    result: async (args, options) => parseExact(await ok(["call", ...args], options)).result,
  };
}
