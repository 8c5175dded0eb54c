import type { Installation } from "../request.ts";
import { splitSpec } from "../specs.ts";
import { runPip } from "./pip.ts";
import { readUserSettings, type Settings } from "./settings.ts";
import { findUv, runUv } from "./uv.ts";

/** uv's words for a name or a version that no index has, whatever the Python or the system. */
const UV_ABSENT = /was not found in the|there is no version of|Because only .* available and you/;

/**
 * Says why the install would fail, if the indexes' lists show that. A missing wheel is no such
 * reason, as the package may be built.
 */
export async function findPypiObstacle(installation: Installation): Promise<string | undefined> {
  const [settings, uv] = await Promise.all([readUserSettings(installation), findUv(installation)]);
  const said = uv ? await askUv(installation, settings, uv) : await askPip(installation, settings);
  return said && `${said.trim()}\nCheck the names and versions.`;
}

async function askUv(
  installation: Installation,
  settings: Settings,
  uv: string,
): Promise<string | undefined> {
  // With no dependencies to find, uv opens no wheel.
  const args = ["--dry-run", "--no-deps", "--only-binary=:all:", "--", ...installation.specs];
  const { success, stderr } = await runUv(installation, settings, { uv, args, links: [] });
  return !success && UV_ABSENT.test(stderr) ? stderr.slice(stderr.indexOf("error:")) : undefined;
}

/** pip downloads whatever matches, even in a dry run, so it is asked for a version that cannot exist. */
async function askPip(installation: Installation, settings: Settings): Promise<string | undefined> {
  const indexes = 1 + settings.pip.extra.length;
  for (const spec of installation.specs) {
    const { name } = splitSpec("pypi", spec);
    const args = ["--dry-run", "--only-binary=:all:", "--", `${name}>1,<1`];
    const { stderr } = await runPip(installation, settings, { args });
    const notFound = stderr.match(/^Could not fetch URL \S+ 404 /gm) ?? [];
    if (notFound.length >= indexes && stderr.includes("(from versions: none)")) {
      return `The index has no package ${name}.`;
    }
  }
}
