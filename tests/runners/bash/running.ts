import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { lacks } from "../../support/runtimes.ts";

export const test = (name, fn) => Deno.test({ name, ignore: lacks("bash"), fn });

export async function once(source, args = {}, options = {}, run = {}) {
  await using tool = await load("bash", source, options);
  return await tool.call(args, run);
}

export async function resultOf(...given) {
  const { result, fault, logs } = await once(...given);
  assert.equal(fault, undefined, JSON.stringify({ source: given[0], fault, logs }));
  return result;
}
