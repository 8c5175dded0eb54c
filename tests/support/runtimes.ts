import { findProgram } from "../../lib/sandbox/programs.ts";

/** Whether a test must be skipped for want of something. In CI that is a failure. */
export function skipsUnless(present, needed) {
  if (!present && Deno.env.get("CI")) throw new Error(`CI needs ${needed}.`);
  return !present;
}

export function lacks(program) {
  return skipsUnless(findProgram(program, Deno.env.get("PATH") ?? ""), `${program} on PATH`);
}

/** The Python that tests run tools on, where it is not the first on PATH. */
export const TEST_PYTHON = Deno.env.get("TOOLKILN_TEST_PYTHON");

const PROGRAMS = { python: "python3", ruby: "ruby", bash: "bash" };

export function lacksLanguage(language) {
  return language in PROGRAMS && lacks(PROGRAMS[language]);
}
