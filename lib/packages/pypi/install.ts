import { join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import type { Job, Pins } from "../request.ts";
import { REPIN } from "../specs.ts";
import { runBarePython } from "./command.ts";
import { runPip } from "./pip.ts";
import { userSettings } from "./settings.ts";
import { findUv, runUv } from "./uv.ts";

/** Installs wheels into a site folder, with uv or else pip. */
export async function installFromPypi(job: Job): Promise<Pins> {
  // A constraint holds a package to a version if it is needed, and never asks for it.
  const constraints = Object.entries(job.pinned).map(([name, version]) => `${name}==${version}\n`);
  await Deno.writeTextFile(join(job.work, "pinned.txt"), constraints.join(""));
  const args = [
    ...["--target", job.target, "--only-binary=:all:"],
    ...constraints.length > 0 ? ["--constraint", "pinned.txt"] : [],
    ...["--", ...job.specs],
  ];
  const [settings, uv] = await Promise.all([userSettings(job), findUv(job)]);
  const { success, stderr } =
    await (uv ? runUv(job, settings, { uv, args }) : runPip(job, settings, args));
  if (!success) throw new Failure(explain(job, stderr));

  // Tools cannot write here, so Python could never cache this itself. A file that does not
  // compile, such as a template, is no fault until it is imported.
  job.onProgress?.("Compiling to bytecode");
  await runBarePython(job, ["-m", "compileall", "-qq", "-x", "[/\\\\]tests[/\\\\]", "target"]);
  return await versionsIn(job.target);
}

function explain({ pinned, interpreter }: Job, stderr: string): string {
  const said = stderr.split("\n").filter((line) => /\S/.test(line) && !NOISE.test(line)).join("\n");
  if (/by direct URL|URL dependenc/.test(said)) {
    // uv's own advice, to list the URL as a dependency, cannot be followed here.
    return `${said.replace(/\s+Consider\s+adding[^]*/, "")}\nURL, Git and path dependencies ` +
      `are never fetched. Choose another package or version.`;
  }
  if (!UNSATISFIED.test(said)) return said;
  return `${said}\nCheck the names and versions. Only wheels for Python ${interpreter.version} ` +
    `on this system can be installed.` +
    (Object.keys(pinned).length > 0 ? ` The pinned versions apply. ${REPIN}` : "");
}

const NOISE = /^Using (CPython|Python)|Retrying \(Retry/;
const UNSATISFIED = /No solution found|No matching distribution|ResolutionImpossible|usable wheels/;

async function versionsIn(site: string): Promise<Pins> {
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
