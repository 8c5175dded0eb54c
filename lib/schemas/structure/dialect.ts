import { Failure } from "../../errors/failure.ts";
import { type JsonObject, stringifyExact } from "../../json/exact.ts";

export type Dialect = "2020-12" | "draft-07";

export function dialectOf({ $schema }: JsonObject): Dialect {
  const named = /^https?:\/\/json-schema\.org\/(.*?)\/?schema#?$/.exec(String($schema))?.[1];
  if ($schema === undefined || named === "draft/2020-12" || named === "") return "2020-12";
  if (named === "draft-07" || named === "draft-06") return "draft-07";
  throw new Failure(
    `"$schema" is ${stringifyExact($schema).slice(0, 100)}, but only JSON Schema 2020-12 and ` +
      "draft-07 are understood. Leave it out for 2020-12.",
  );
}

/**
 * Compiles a `pattern`. Unicode mode refuses escapes such as `\-` and `\_`, which
 * other languages allow and which mean the same in the older mode.
 */
export function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch (error) {
    // The older mode would take Python's \A and \Z, and the like, for plain letters.
    const escapes = pattern.match(/\\[^]/g) ?? [];
    if (escapes.some((escape) => /[a-z]/i.test(escape) && !/[bBdDsSwWfnrtvxu]/.test(escape))) {
      throw error;
    }
    return new RegExp(pattern);
  }
}
