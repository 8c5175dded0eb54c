import { basename, dirname, join } from "node:path";
import { pythonIn } from "../../../runners/python/interpreter/venv.ts";
import { runnerFor } from "../../../runners/mod.ts";
import { Failure } from "../../errors/failure.ts";
import { runBuildStep } from "../build_sandbox.ts";
import type { Installation } from "../request.ts";
import { checkBuildRequirements, normalizePypiName } from "../specs.ts";
import BUILD_HOOKS from "./build_hooks.py" with { type: "text" };
import { pipVenvOf, type SourcePackage } from "./pip.ts";
import { makeVenv } from "./venv.ts";

type Step = "declared" | "further" | "wheel";

/**
 * Builds a wheel from an unpacked source package, and returns its path. The build's requirements are
 * fetched by `install`, outside the sandbox, so that the build needs no network and no credential.
 */
export async function buildWheel(
  installation: Installation,
  source: SourcePackage,
  install: (requirements: Installation) => Promise<void>,
): Promise<string> {
  installation.onProgress?.(`Building ${source.name} from source`);
  let environment = await makeEnvironment(installation, []);
  const runStep = (step: Step): Promise<string[]> => callBackend(environment, source, step);
  for (const step of ["declared", "further"] as const) {
    const more = checkBuildRequirements(source.name, await runStep(step));
    if (more.every((spec) => environment.specs.includes(spec))) continue;
    environment = await makeEnvironment(installation, [...environment.specs, ...more]);
    await install(environment);
  }
  const [name] = await runStep("wheel");

  // The build chose this name and what lies there, so it could point at a file of the user's.
  const wheel = join(source.folder, basename(name));
  const isOwn = normalizePypiName(basename(name).split("-")[0]) === source.name;
  const made = await Deno.lstat(wheel).catch(() => undefined);
  if (!isOwn || !wheel.endsWith(".whl") || !made?.isFile) {
    throw new Failure(`The build of ${source.name} made no wheel of that package.`);
  }
  return wheel;
}

/** Describes the install of a build's requirements, in a folder of its own. */
async function makeEnvironment(installation: Installation, specs: string[]): Promise<Installation> {
  const work = await Deno.makeTempDir({ dir: installation.work });
  const environment = { ...installation, specs, pinned: {}, work, target: join(work, "target") };
  await Deno.mkdir(environment.target);
  return environment;
}

async function callBackend(
  environment: Installation,
  { name, folder, root }: SourcePackage,
  step: Step,
): Promise<string[]> {
  const { target } = environment;
  // This Python has none of the packages that the user installed, so the build cannot read those.
  const python = pythonIn(await makeVenv(environment, { withPip: false }));
  const { read } = await (await runnerFor("python")).locate({ chosen: python });
  const headers = join(dirname(dirname(Deno.realPathSync(python))), "include");
  const result = await runBuildStep(environment, {
    command: [python, "-P", "-c", BUILD_HOOKS, step, target, folder],
    cwd: root,
    write: folder,
    // pip writes its own Python into the first line of the programs that it installs.
    read: [...read, headers, pipVenvOf(environment)],
    run: [],
    programFolders: [target],
    path: [join(target, "bin"), dirname(python)],
    env: { PYTHONPATH: target },
  });
  if ("failure" in result) {
    throw new Failure(
      `${name} has no wheel for Python ${environment.interpreter.version} on this system, and ` +
        `building it failed. ${result.failure}`,
    );
  }
  return Array.from(JSON.parse(result.answer), String);
}
