import { LANGUAGES } from "../../runners/mod.ts";
import { load } from "../support/runner.ts";
import { lacksLanguage, TEST_PYTHON } from "../support/runtimes.ts";

const tables = await Promise.all(
  LANGUAGES.map((language) => import(`./${language}/sources.ts`).catch((error) => ({ error }))),
);

/**
 * One test for each language, named `LANGUAGE: TITLE`, on the tool that its sources.ts has under
 * `key`. That is a source, `{source, ...options of load}`, or `{notApplicable: why}`.
 * `check` gets a function that loads the tool with further options.
 */
export function everyLanguage(title, key, check) {
  for (const [index, language] of LANGUAGES.entries()) {
    const { sources, error } = tables[index];
    const row = sources?.[key];
    if (row?.notApplicable) continue;
    Deno.test({ name: `${language}: ${title}`, ignore: lacksLanguage(language) }, async () => {
      if (!row) throw error ?? new Error(`${language}/sources.ts has no "${key}".`);
      const { source, ...own } = typeof row === "string" ? { source: row } : row;
      const chosen = language === "python" ? TEST_PYTHON : undefined;
      await check(({ resave = (text) => text, ...options } = {}) =>
        load(language, resave(source), { chosen, ...own, ...options })
      );
    });
  }
}
