import { join } from "node:path";
import { tryStat } from "../files/stat.ts";
import { digestOf } from "../json/digest.ts";
import type { Project } from "../project/project.ts";
import { removeScratch } from "../sandbox/scratch.ts";

/** The workers in use and those that try an edit's examples may each have one. */
const KEPT_CACHES = 2;

/**
 * Makes a tool's cache folder, or finds it again. `key` stands for what the tool was trusted with
 * while it filled the cache. Under another key it starts empty, so nothing is carried across.
 */
export async function openToolCache(project: Project, name: string, key: string): Promise<string> {
  const parent = cachesOf(project, name);
  const folder = join(parent, key.slice(0, 16));
  if (tryStat(folder)) return Deno.realPathSync(folder);
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const age = (path: string): number => -(tryStat(path)?.mtime?.getTime() ?? 0);
  const others = [...Deno.readDirSync(parent)].map((entry) => join(parent, entry.name))
    .filter((path) => path !== folder).sort((a, b) => age(a) - age(b));
  for (const old of others.slice(KEPT_CACHES - 1)) await removeScratch(old);
  return Deno.realPathSync(folder);
}

export async function removeToolCache(project: Project, name: string): Promise<void> {
  const parent = cachesOf(project, name);
  if (tryStat(parent)) await removeScratch(parent);
}

/** Most programs go by XDG_CACHE_HOME. The rest would keep their downloads in the home folder. */
export function cacheVariables(folder: string): Record<string, string> {
  return {
    XDG_CACHE_HOME: folder,
    CARGO_HOME: join(folder, "cargo"),
    GOPATH: join(folder, "go"),
    // Go ignores XDG_CACHE_HOME on macOS.
    GOCACHE: join(folder, "go-build"),
    GRADLE_USER_HOME: join(folder, "gradle"),
    npm_config_cache: join(folder, "npm"),
  };
}

/** A digest stands for the name, because `..` is a name, and two may differ only in case. */
export function cachesOf(project: Project, name: string): string {
  return join(project.projectState, "caches", digestOf(name).slice(0, 16));
}
