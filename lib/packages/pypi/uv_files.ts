import { dirname, join, resolve } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import { Failure } from "../../errors/failure.ts";

/** The settings that are read here. Others in `KEPT` are only passed on. */
export interface UvTable {
  "index-url"?: string;
  "extra-index-url"?: string[];
  "find-links"?: string[];
  "no-index"?: boolean;
  "index-strategy"?: string;
  index?: { url: string; default?: boolean; explicit?: boolean }[];
}

/** These settings say where packages come from. Others, such as `no-binary`, could build unconfined. */
const KEPT = new RegExp(
  "^(index|(extra-)?index-url|no-index|find-links|index-strategy|keyring-provider|offline|" +
    "native-tls|system-certs|allow-insecure-host|(https?|no)-proxy|exclude-newer(-package)?)$",
);

/** Merges the user's and the machine's uv.toml as uv does. */
export function readUvSettings(env: Record<string, string>): UvTable {
  const files = listUvFiles(env).map((path) => ({ folder: dirname(path), top: readToml(path) }));
  const tables = [
    ...files.map(({ folder, top }) => ({ folder, table: top.pip ?? {} })),
    ...files.map(({ folder, top }) => ({ folder, table: top })),
  ];
  const merged: Record<string, unknown> = {};
  for (const { folder, table } of tables) {
    for (const [key, written] of Object.entries(table).filter(([key]) => KEPT.test(key))) {
      const value = /^index$|-(url|links)$/.test(key) ? resolveIndex(written, folder) : written;
      merged[key] = Array.isArray(value) ? [merged[key] ?? [], value].flat() : merged[key] ?? value;
    }
  }
  return merged;
}

/** An index may be a folder, whose path is relative to the settings file. */
function resolveIndex(place: unknown, folder: string): unknown {
  if (typeof place === "string") return place.includes("://") ? place : resolve(folder, place);
  if (Array.isArray(place)) return place.map((each) => resolveIndex(each, folder));
  const index = place as { url?: string };
  return index.url ? { ...index, url: resolveIndex(index.url, folder) } : index;
}

/** Lists the files that uv reads, with the one that takes precedence first. */
function listUvFiles(env: Record<string, string>): string[] {
  if (env.UV_CONFIG_FILE) return [env.UV_CONFIG_FILE];
  if (/^(1|true)$/i.test(env.UV_NO_CONFIG ?? "")) return [];
  const folders = Deno.build.os === "windows" ? [env.APPDATA, env.PROGRAMDATA] : [
    env.XDG_CONFIG_HOME || (env.HOME && join(env.HOME, ".config")),
    ...(env.XDG_CONFIG_DIRS || "/etc/xdg").split(":"),
    "/etc",
  ];
  return folders.filter(Boolean).map((folder) => join(folder, "uv", "uv.toml"));
}

function readToml(path: string): Record<string, unknown> {
  try {
    return parse(Deno.readTextFileSync(path));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return {};
    // The error's own text quotes the line, which may hold a password.
    throw new Failure(`${path} cannot be read as TOML. Ask the user to repair it.`);
  }
}
