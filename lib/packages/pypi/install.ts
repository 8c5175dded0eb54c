import { basename, join, relative } from "node:path";
import { Failure } from "../../errors/failure.ts";
import { canBuild } from "../build_sandbox.ts";
import type { Installation, Pins } from "../request.ts";
import { HOW_TO_REPIN, normalizePypiName } from "../specs.ts";
import { buildWheel } from "./build_wheel.ts";
import { runBarePython, UNSATISFIED } from "./command.ts";
import { ensurePip, fetchSource, runPip } from "./pip.ts";
import { readUserSettings, type Settings } from "./settings.ts";
import { findUv, runUv } from "./uv.ts";

/** This counts the builds of a build's own requirements too. */
const MOST_BUILDS = 20;

/** What the install of a tool's packages shares with those of its builds' requirements. */
interface Session {
  settings: Settings;
  uv?: string;
  /** The folder of the wheels that have been built. */
  wheels: string;
  /** The names of the packages whose builds have begun. */
  builds: Set<string>;
}

/** Installs packages into a site folder, with uv or else pip. */
export async function installFromPypi(installation: Installation): Promise<Pins> {
  const [settings, uv] = await Promise.all([readUserSettings(installation), findUv(installation)]);
  const wheels = join(installation.work, "wheels");
  await Deno.mkdir(wheels);
  await installWheels(installation, { settings, uv, wheels, builds: new Set() });

  // Tools cannot write here, so Python could never cache this itself. A file that does not
  // compile, such as a template, is no fault until it is imported.
  installation.onProgress?.("Compiling to bytecode");
  await runBarePython(installation, [
    "-m",
    "compileall",
    "-qq",
    // Bytecode that holds no time stamp is the same in every install, and so can be shared.
    "--invalidation-mode=unchecked-hash",
    "-x",
    "[/\\\\]tests[/\\\\]",
    "target",
  ]);
  return await readVersions(installation.target);
}

/**
 * The installers run outside the sandbox, with the index's credentials, so they take only wheels.
 * Where one is missing, it is built in the sandbox and the install is tried again.
 */
async function installWheels(installation: Installation, session: Session): Promise<void> {
  const { settings, uv, wheels, builds } = session;
  const { pinned, specs, target, work } = installation;
  // A constraint holds a package to a version if it is needed, and never asks for it.
  const constraints = Object.entries(pinned).map(([name, version]) => `${name}==${version}\n`);
  await Deno.writeTextFile(join(work, "pinned.txt"), constraints.join(""));
  const wanted = [...constraints.length > 0 ? ["--constraint", "pinned.txt"] : [], "--", ...specs];
  const args = ["--target", target, "--only-binary=:all:", ...wanted];
  for (;;) {
    const links = builds.size > 0 ? [relative(work, wheels)] : [];
    const pipLinks = links.map((link) => `--find-links=${link}`);
    const { success, stderr } = uv
      ? await runUv(installation, settings, { uv, args, links })
      : await runPip(installation, settings, { args: [...pipLinks, ...args] });
    if (success) return;
    // uv says when a wheel is what it lacks, which spares other failures the cost of starting pip.
    const mayLackWheel = UNSATISFIED.test(stderr) && (!uv || /\bwheels?\b/.test(stderr));
    if (!mayLackWheel) throw new Failure(explain(installation, stderr));

    const obstacle = await findObstacleToBuilds(installation, session);
    const source = obstacle === undefined
      ? await fetchSource(installation, settings, [...pipLinks, ...wanted])
      : undefined;
    if (!source || builds.has(source.name)) {
      throw new Failure(explain(installation, stderr, obstacle));
    }
    builds.add(source.name);
    const wheel = await buildWheel(installation, source, (more) => installWheels(more, session));
    await Deno.rename(wheel, join(wheels, basename(wheel)));
  }
}

/** Says why no package can be built, if that is so. */
async function findObstacleToBuilds(
  installation: Installation,
  { settings, uv, builds }: Session,
): Promise<string | undefined> {
  if (installation.wheelsOnly) return "none is built for it";
  if (!await canBuild()) return "a build needs the kernel's sandbox";
  if (builds.size >= MOST_BUILDS) return `an install builds at most ${MOST_BUILDS} packages`;
  if (!uv) return undefined;
  const limitsDates = installation.env.UV_EXCLUDE_NEWER ||
    Object.keys(settings.uvFile).some((key) => key.startsWith("exclude-newer"));
  if (limitsDates || settings.uv.extra.length > 0) {
    return "pip fetches sources, and cannot follow the user's uv settings for dates or indexes";
  }
  return await ensurePip(installation).then(
    () => undefined,
    () => "pip fetches sources, and needs Python's venv module (python3-venv on Debian)",
  );
}

function explain({ pinned, interpreter }: Installation, stderr: string, obstacle?: string): string {
  const said = stderr.split("\n").filter((line) => /\S/.test(line) && !NOISE.test(line)).join("\n");
  if (/by direct URL|URL dependenc/.test(said)) {
    // uv's own advice, to list the URL as a dependency, cannot be followed here.
    return `${said.replace(/\s+Consider\s+adding[^]*/, "")}\nURL, Git and path dependencies ` +
      `are never fetched. Choose another package or version.`;
  }
  if (!UNSATISFIED.test(said)) return said;
  const wheelsOnly = ` Only wheels for Python ${interpreter.version} on this system can be ` +
    `installed, because ${obstacle}.`;
  return `${said}\nCheck the names and versions.${obstacle ? wheelsOnly : ""}` +
    (Object.keys(pinned).length > 0 ? ` The pinned versions apply. ${HOW_TO_REPIN}` : "");
}

const NOISE = /^Using (CPython|Python)|Retrying \(Retry/;

async function readVersions(site: string): Promise<Pins> {
  const pins: [string, string][] = [];
  for await (const { name } of Deno.readDir(site)) {
    if (!name.endsWith(".dist-info")) continue;
    const metadata = await Deno.readTextFile(join(site, name, "METADATA"));
    const field = (key: string): string =>
      new RegExp(`^${key}: *(\\S+)`, "im").exec(metadata)?.[1] ?? "";
    pins.push([normalizePypiName(field("Name")), field("Version")]);
  }
  return Object.fromEntries(pins);
}
