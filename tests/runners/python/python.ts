import { load } from "../../support/runner.ts";
import { lacksLanguage, TEST_PYTHON } from "../../support/runtimes.ts";

export function test(name, fn, ignore = false) {
  Deno.test({ name, ignore: lacksLanguage("python") || ignore }, fn);
}

export function python(source, options = {}) {
  return load("python", source, { chosen: TEST_PYTHON, ...options });
}

/** The outcome of one call. */
export async function once(source, options = {}, args = {}) {
  await using tool = await python(source, options);
  return await tool.call(args);
}

/** What `inspect` finds, or its message. */
export async function inspected(source, options = {}) {
  try {
    await using tool = await python(source, options);
    return tool.inspection;
  } catch (error) {
    return error.message;
  }
}

export function schemaOf(properties, rest = {}) {
  return { type: "object", properties, ...rest };
}
