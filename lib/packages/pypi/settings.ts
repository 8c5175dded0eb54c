import { join } from "node:path";
import { parse } from "smol-toml";
import { Failure } from "../../failure.ts";
import type { Job } from "../request.ts";
import { runBarePython } from "./command.ts";
import PIP_SETTINGS from "./pip_settings.py" with { type: "text" };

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
  /** pip's settings for reaching an index, by option name. */
  connection: Record<string, string>;
}

const CONNECTION = /^(trusted-host|cert|client-cert|proxy|timeout|retries|keyring-provider)$/;

export const words = (text = ""): string[] => text.split(/\s+/).filter(Boolean);

export async function userSettings(job: Job): Promise<Settings> {
  const variables = Object.entries(job.env).filter(([name]) => name.startsWith("PIP_"));
  const read = await runBarePython(job, ["-c", PIP_SETTINGS], Object.fromEntries(variables));
  if (!read.success) throw new Failure(read.stderr.trim());
  const pip: Record<string, string> = JSON.parse(read.stdout);
  return {
    pip: {
      main: pip["index-url"],
      extra: words(pip["extra-index-url"]),
      links: words(pip["find-links"]),
      none: /^(1|y|yes|t|true|on)$/i.test(pip["no-index"] ?? ""),
    },
    uv: uvIndexes(job.env),
    connection: Object.fromEntries(Object.entries(pip).filter(([key]) => CONNECTION.test(key))),
  };
}

interface UvTable {
  "index-url"?: string;
  "extra-index-url"?: string[];
  "find-links"?: string[];
  "no-index"?: boolean;
  index?: { url: string; default?: boolean; explicit?: boolean }[];
  pip?: UvTable;
}

function uvIndexes(env: Record<string, string>): Indexes {
  const tables = uvFiles(env).map(readToml).flatMap((table) => [table.pip ?? {}, table]);
  const listed = tables.flatMap((table) => table.index ?? []).filter((index) => !index.explicit);
  const main = env.UV_DEFAULT_INDEX || env.UV_INDEX_URL ||
    listed.find((index) => index.default)?.url ||
    tables.map((table) => table["index-url"]).find(Boolean);
  return {
    // A variable may give an index a name, as `name=URL`.
    main: main?.replace(/^[\w.-]+=/, ""),
    extra: [
      ...words(env.UV_INDEX),
      ...words(env.UV_EXTRA_INDEX_URL),
      ...listed.filter((index) => !index.default).map((index) => index.url),
      ...tables.flatMap((table) => table["extra-index-url"] ?? []),
    ],
    links: [
      ...(env.UV_FIND_LINKS ?? "").split(",").filter(Boolean),
      ...tables.flatMap((table) => table["find-links"] ?? []),
    ],
    none: tables.some((table) => table["no-index"]),
  };
}

/** The user's and the machine's uv.toml, strongest first. */
function uvFiles(env: Record<string, string>): string[] {
  if (env.UV_CONFIG_FILE) return [env.UV_CONFIG_FILE];
  if (/^(1|true)$/i.test(env.UV_NO_CONFIG ?? "")) return [];
  const folders = Deno.build.os === "windows" ? [env.APPDATA, env.PROGRAMDATA] : [
    env.XDG_CONFIG_HOME || (env.HOME && join(env.HOME, ".config")),
    ...(env.XDG_CONFIG_DIRS || "/etc/xdg").split(":"),
    "/etc",
  ];
  return folders.filter(Boolean).map((folder) => join(folder, "uv", "uv.toml"));
}

function readToml(path: string): UvTable {
  try {
    return parse(Deno.readTextFileSync(path)) as UvTable;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return {};
    // The error's own text quotes the line, which may hold a password.
    throw new Failure(`${path} cannot be read as TOML. Ask the user to repair it.`);
  }
}
