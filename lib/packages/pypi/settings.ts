import { Failure } from "../../errors/failure.ts";
import type { Installation } from "../request.ts";
import { runBarePython } from "./command.ts";
import PIP_SETTINGS from "./pip_settings.py" with { type: "text" };
import { readUvSettings, type UvTable } from "./uv_files.ts";

/** Where one installer's settings say that packages come from. */
export interface Indexes {
  main?: string;
  extra: string[];
  links: string[];
  none: boolean;
}

/**
 * The user's settings for both installers. Each falls back on the other's, because a name meant
 * for a private index must not be looked up on the public one.
 */
export interface Settings {
  pip: Indexes;
  uv: Indexes;
  /** What uv is given in place of the user's files. */
  uvFile: UvTable;
  /** pip's settings for reaching an index, by option name. */
  connection: Record<string, string>;
}

const CONNECTION = /^(trusted-host|cert|client-cert|proxy|timeout|retries|keyring-provider)$/;

export const words = (text = ""): string[] => text.split(/\s+/).filter(Boolean);

export async function readUserSettings(installation: Installation): Promise<Settings> {
  const variables = Object.entries(installation.env).filter(([name]) => name.startsWith("PIP_"));
  const read = await runBarePython(
    installation,
    ["-c", PIP_SETTINGS],
    Object.fromEntries(variables),
  );
  if (!read.success) throw new Failure(read.stderr.trim());
  const pip: Record<string, string> = JSON.parse(read.stdout);
  const uvFile = readUvSettings(installation.env);
  return {
    pip: {
      main: pip["index-url"],
      extra: words(pip["extra-index-url"]),
      links: words(pip["find-links"]),
      none: /^(1|y|yes|t|true|on)$/i.test(pip["no-index"] ?? ""),
    },
    uv: uvIndexes(uvFile, installation.env),
    uvFile,
    connection: Object.fromEntries(Object.entries(pip).filter(([key]) => CONNECTION.test(key))),
  };
}

function uvIndexes(table: UvTable, env: Record<string, string>): Indexes {
  const listed = (table.index ?? []).filter((index) => !index.explicit);
  const main = env.UV_DEFAULT_INDEX || env.UV_INDEX_URL ||
    listed.find((index) => index.default)?.url || table["index-url"];
  return {
    // A variable may give an index a name, as `name=URL`.
    main: main?.replace(/^[\w.-]+=/, ""),
    extra: [
      ...words(env.UV_INDEX),
      ...words(env.UV_EXTRA_INDEX_URL),
      ...listed.filter((index) => !index.default).map((index) => index.url),
      ...table["extra-index-url"] ?? [],
    ],
    links: [...(env.UV_FIND_LINKS ?? "").split(",").filter(Boolean), ...table["find-links"] ?? []],
    none: table["no-index"] ?? false,
  };
}
