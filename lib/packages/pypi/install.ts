import { join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import type { Installation, Pins } from "../request.ts";
import { HOW_TO_REPIN } from "../specs.ts";
import { runBarePython } from "./command.ts";
import { runPip } from "./pip.ts";
import { readUserSettings } from "./settings.ts";
import { findUv, runUv } from "./uv.ts";

/** Installs wheels into a site folder, with uv or else pip. */
export async function installFromPypi(installation: Installation): Promise<Pins> {
  // A constraint holds a package to a version if it is needed, and never asks for it.
  const constraints = Object.entries(installation.pinned).map(([name, version]) =>
    `${name}==${version}\n`
  );
  await Deno.writeTextFile(join(installation.work, "pinned.txt"), constraints.join(""));
  const args = [
    ...["--target", installation.target, "--only-binary=:all:"],
    ...constraints.length > 0 ? ["--constraint", "pinned.txt"] : [],
    ...["--", ...installation.specs],
  ];
  const [settings, uv] = await Promise.all([readUserSettings(installation), findUv(installation)]);
  const { success, stderr } =
    await (uv ? runUv(installation, settings, { uv, args }) : runPip(installation, settings, args));
  if (!success) throw new Failure(explain(installation, stderr));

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

function explain({ pinned, interpreter }: Installation, stderr: string): string {
  const said = stderr.split("\n").filter((line) => /\S/.test(line) && !NOISE.test(line)).join("\n");
  if (/by direct URL|URL dependenc/.test(said)) {
    // uv's own advice, to list the URL as a dependency, cannot be followed here.
    return `${said.replace(/\s+Consider\s+adding[^]*/, "")}\nURL, Git and path dependencies ` +
      `are never fetched. Choose another package or version.`;
  }
  if (!UNSATISFIED.test(said)) return said;
  return `${said}\nCheck the names and versions. Only wheels for Python ${interpreter.version} ` +
    `on this system can be installed.` +
    (Object.keys(pinned).length > 0 ? ` The pinned versions apply. ${HOW_TO_REPIN}` : "");
}

const NOISE = /^Using (CPython|Python)|Retrying \(Retry/;
const UNSATISFIED = /No solution found|No matching distribution|ResolutionImpossible|usable wheels/;

async function readVersions(site: string): Promise<Pins> {
  const pins: [string, string][] = [];
  for await (const { name } of Deno.readDir(site)) {
    if (!name.endsWith(".dist-info")) continue;
    const metadata = await Deno.readTextFile(join(site, name, "METADATA"));
    const field = (key: string): string =>
      new RegExp(`^${key}: *(\\S+)`, "im").exec(metadata)?.[1] ?? "";
    pins.push([field("Name").toLowerCase().replace(/[-_.]+/g, "-"), field("Version")]);
  }
  return Object.fromEntries(pins);
}
