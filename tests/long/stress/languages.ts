import { LANGUAGES } from "../../../runners/mod.ts";
import { lacksLanguage } from "../../support/runtimes.ts";

/** A step for each language. `sources` has one for JavaScript, which TypeScript shares. */
export async function eachLanguage(t, sources, check) {
  for (const language of LANGUAGES) {
    const source = sources[language] ?? sources.javascript;
    const entry = {
      name: language,
      description: "A tool for a test.",
      language,
      source,
      input_schema: { type: "object" },
      timeout_ms: 120_000,
    };
    await t.step({ name: language, ignore: lacksLanguage(language), fn: () => check(entry) });
  }
}
