import { searchPathOf } from "./search_path.ts";
import type { WorkerSpec } from "./spec.ts";
import { cacheVariables } from "./tool_cache.ts";

/** These variables hold no secret, and programs misbehave without them. */
const INHERITED = ["TZ", "SystemRoot", "ComSpec", "PATHEXT"];

/** The minimal environment of every tool, to which its runner and its `env` grant add. */
export function baseEnvironment(spec: WorkerSpec, scratch: string): Record<string, string> {
  const { access } = spec;
  const env: Record<string, string> = {
    PATH: searchPathOf(spec),
    HOME: access.home ?? scratch,
    TMPDIR: scratch,
    TMP: scratch,
    TEMP: scratch,
    LANG: Deno.build.os === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
    NO_COLOR: "1",
  };
  if (Deno.build.os === "windows") env.USERPROFILE = env.HOME;
  if (access.home && !access.unsandboxed) {
    // Programs stop when they can see settings in the home folder but cannot open them.
    env.XDG_CONFIG_HOME = env.XDG_CACHE_HOME = scratch;
    env.GIT_CONFIG_GLOBAL = "/dev/null";
  }
  if (spec.cache) Object.assign(env, cacheVariables(spec.cache));
  for (const name of INHERITED) {
    const value = Deno.env.get(name);
    if (value !== undefined) env[name] = value;
  }
  return env;
}
