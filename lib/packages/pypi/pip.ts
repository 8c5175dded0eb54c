import { join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import { digestOf } from "../../json/digest.ts";
import { isFolder } from "../../files/stat.ts";
import { publish } from "../publish.ts";
import type { Installation } from "../request.ts";
import { type CommandOutput, run, UNSATISFIED } from "./command.ts";
import GUARDED_PIP from "./guarded_pip.py" with { type: "text" };
import { type Settings, words } from "./settings.ts";
import { makeVenv } from "./venv.ts";
import { pythonIn } from "../../../runners/python/interpreter/venv.ts";

/** A source package, unpacked and with none of its code run. */
export interface SourcePackage {
  /** This is normalized. */
  name: string;
  /** It holds `root`, and is the build's to write. */
  folder: string;
  root: string;
}

/** Downloads the first package that the install needs and that has no wheel, if there is one. */
export async function fetchSource(
  installation: Installation,
  settings: Settings,
  args: string[],
): Promise<SourcePackage | undefined> {
  const folder = await Deno.makeTempDir({ dir: installation.work });
  const root = join(folder, "source");
  const { success, stdout, stderr } = await runPip(installation, settings, {
    args: ["--dry-run", "--ignore-installed", "--prefer-binary", ...args],
    variables: { TOOLKILN_SOURCE: root },
  });
  if (!success && !UNSATISFIED.test(stderr)) throw new Failure(stderr.trim());
  if (!isFolder(root)) return undefined;
  return { name: words(stdout).at(-1)!, folder, root };
}

export async function runPip(
  installation: Installation,
  settings: Settings,
  { args, variables }: { args: string[]; variables?: Record<string, string> },
): Promise<CommandOutput> {
  const env = { ...variablesFor(settings), ...variables };
  const log = join(installation.work, "pip.log");
  const finished = await run(installation, [
    ...[await ensurePip(installation), "-I", "-u", "-c", GUARDED_PIP, "install"],
    ...["--no-input", "--disable-pip-version-check", "--no-compile", "--progress-bar=off"],
    ...["--cache-dir", join(installation.cache, "pip"), "--log", log, ...args],
  ], env);
  if (finished.success) return finished;
  // pip reports an index that refused it as one that lacks the package; only its log has the cause.
  const logged = await Deno.readTextFile(log).catch(() => "");
  const causes = logged.match(/Could not fetch URL .*/g) ?? [];
  const conflict = /The conflict is caused by:\n(.+\n)+/.exec(finished.stdout)?.[0] ?? "";
  return { ...finished, stderr: [finished.stderr, conflict, ...new Set(causes)].join("\n") };
}

export function pipVenvOf({ interpreter: { path, version }, cache }: Installation): string {
  return join(cache, `venv-${digestOf([path, version]).slice(0, 16)}`);
}

/** Setting pip up takes seconds, so it is done once for each interpreter. */
export async function ensurePip(installation: Installation): Promise<string> {
  const venv = pipVenvOf(installation);
  if (!isFolder(venv)) {
    installation.onProgress?.("Setting up pip");
    await Deno.mkdir(installation.cache, { recursive: true });
    await publish(await makeVenv(installation, { withPip: true }), venv);
  }
  return pythonIn(venv);
}

/** Passes on only the settings that say where packages come from, and has pip read no file. */
function variablesFor({ pip, uv, connection }: Settings): Record<string, string> {
  const chosen = pip.main || pip.extra.length > 0 || pip.none;
  if (!chosen && uv.extra.length > 0) {
    throw new Failure(
      "The user's uv settings list indexes to search in order, which pip cannot do, and uv is " +
        "not on the server's PATH. Ask the user to put it there, or to name the index in pip.conf.",
    );
  }
  const options = {
    retries: "2",
    ...connection,
    "config-file": Deno.build.os === "windows" ? "nul" : "/dev/null",
    "index-url": pip.main ?? uv.main ?? "",
    "extra-index-url": pip.extra.join(" "),
    "find-links": [...pip.links, ...uv.links].join(" "),
    "no-index": (chosen ? pip.none : uv.none) ? "1" : "",
  };
  return Object.fromEntries(
    Object.entries(options).filter(([, value]) => value)
      .map(([key, value]) => [`PIP_${key.toUpperCase().replaceAll("-", "_")}`, value]),
  );
}
