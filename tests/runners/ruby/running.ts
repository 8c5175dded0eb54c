import { load } from "../../support/runner.ts";
import { lacks } from "../../support/runtimes.ts";

export const test = (name, fn) => Deno.test({ name, ignore: lacks("ruby"), fn });

export async function resultOf(source, args = {}, options = {}, run = {}) {
  await using tool = await load("ruby", source, options);
  return await tool.result(args, run);
}
