import { messageOf, UsageFailure } from "../../errors/failure.ts";
import type { Json, JsonObject } from "../../json/exact.ts";
import { setInJsonc } from "../../json/jsonc/edit.ts";
import { parseJsonc } from "../../json/jsonc/parse.ts";

/** A language of settings files, edited so that comments and the rest of the text are kept. */
export interface Format {
  /** Text that does not parse is a `UsageFailure`. */
  parse(text: string): Json | undefined;
  set(text: string, path: [string, string], value: JsonObject): string;
}

export async function formatOf(file: string): Promise<Format> {
  if (!file.endsWith(".toml")) return { parse: (text) => parseJsonc(text, file), set: setInJsonc };
  const toml = await import("@decimalturn/toml-patch");
  return {
    parse(text) {
      try {
        return toml.parse(text);
      } catch (error) {
        throw new UsageFailure(
          `${file} is not valid TOML, and was left alone: ${messageOf(error)}`,
        );
      }
    },
    set(text, [key, name], value) {
      const settings = toml.parse(text);
      settings[key] = { ...settings[key], [name]: value };
      const patched = withCommentsOf(text, toml.patch(text, settings, { inlineTableStart: 2 }));
      // The editor adds an empty parent table, and TOML would forbid the user to define it again.
      const parent = new RegExp(`^\\[${key}\\]\\s*(?=\\[${key}\\.)`, "m");
      return text.includes(`[${key}]`) ? patched : patched.replace(parent, "");
    },
  };
}

const STRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\])*"|'[^']*'|(#.*)/g;

/** The TOML editor drops a comment beside a value that it rewrites. Those go at the end. */
function withCommentsOf(before: string, after: string): string {
  const lost = [...before.matchAll(STRING_OR_COMMENT)].map(([, comment]) => comment)
    .filter((comment) => comment && !after.includes(comment.trimEnd()));
  const eol = before.includes("\r\n") ? "\r\n" : "\n";
  return lost.length === 0 ? after : [after.trimEnd(), ...lost, ""].join(eol);
}
