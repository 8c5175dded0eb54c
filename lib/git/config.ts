/**
 * One setting of a Git config file. The section and the name are in lower case, as Git reads them.
 */
export interface GitSetting {
  section: string;
  subsection?: string;
  name: string;
  value: string;
}

const HEADER = /\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]/;
/**
 * A value runs to a comment or the line's end. Quotes hide the first, and a backslash the second.
 */
const ASSIGNMENT = /([a-z][a-z\d-]*)[ \t]*(?:=((?:"(?:[^"\\\n]|\\[^])*"|[^"\\\n#;]|\\[^])*))?/;
const TOKENS = new RegExp(`\\s+|[#;].*|${HEADER.source}|${ASSIGNMENT.source}`, "giy");
const ESCAPES: Record<string, string> = { "n": "\n", "t": "\t", "b": "\b", "\n": "" };

/** Parses the syntax of git-config(1), up to the first error. Includes are not followed. */
export function parseGitConfig(text: string): GitSetting[] {
  const settings: GitSetting[] = [];
  let header: Pick<GitSetting, "section" | "subsection"> = { section: "" };
  for (
    const [, section, subsection, name, value] of text.replaceAll("\r\n", "\n").matchAll(TOKENS)
  ) {
    if (section) {
      header = { section: section.toLowerCase(), subsection: subsection?.replace(/\\(.)/g, "$1") };
    } else if (name) {
      settings.push({ ...header, name: name.toLowerCase(), value: unquote(value ?? "true") });
    }
  }
  return settings;
}

/** The settings in a file, or none if it cannot be read. */
export function readGitConfig(path: string): GitSetting[] {
  try {
    return Deno.statSync(path).isFile ? parseGitConfig(Deno.readTextFileSync(path)) : [];
  } catch {
    return [];
  }
}

function unquote(value: string): string {
  return value.trim().replace(/"|\\([^])/g, (_, escaped) => ESCAPES[escaped] ?? escaped ?? "");
}

/** Writes settings with every value quoted, so that Git can read them in only one way. */
export function formatGitConfig(settings: GitSetting[]): string {
  const quote = (text: string): string =>
    `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replace(/[\0\r]/g, "")}"`;
  const sections = Map.groupBy(
    settings,
    ({ section, subsection }) =>
      subsection === undefined ? `[${section}]` : `[${section} ${quote(subsection)}]`,
  );
  return [...sections].flatMap(([header, members]) => [
    `${header}\n`,
    ...members.map(({ name, value }) => `\t${name} = ${quote(value)}\n`),
  ]).join("");
}
