import type { LaunchContext } from "../../runners/runner.ts";
import type { Wire } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { makeScratch, removeScratch, sandboxStatus } from "../sandbox/mod.ts";
import { isWildcard } from "../network/scopes.ts";
import type { Launch, Policy } from "../sandbox/sandbox.ts";
import { isGitScope } from "../sandbox/scopes/names.ts";
import { isWithin } from "../files/real_path.ts";
import { tryRealPath } from "../files/stat.ts";
import { baseEnvironment } from "./environment.ts";
import type { WorkerSpec } from "./spec.ts";

export interface ConfinedLaunch {
  launch: Launch;
  /** The first message to the shim, which holds the program. */
  setupMessage: string;
  wire: Wire;
}

/** Turns a spec into the process that runs it, or refuses it where it cannot be confined. */
export async function confine(spec: WorkerSpec): Promise<ConfinedLaunch> {
  const { access, interpreter, packages } = spec;
  const confinement = await chooseConfinement(spec);
  const dotGit = access.write.find(isGitScope);
  const git = dotGit
    ? await (await import("./git_settings.ts")).setUpGit(dotGit, spec.cwd)
    : undefined;
  const scratch = await makeScratch();
  try {
    const policy: Policy = {
      read: access.read,
      write: [...access.write, scratch],
      writeFolders: access.writeFolders,
      run: access.run.map((program) => Deno.realPathSync(program)),
      standardPrograms: spec.runner.standardPrograms,
      net: access.net,
      memoryMb: spec.memoryMb,
      processes: LIMITS.processes,
    };
    const context = { interpreter, policy, confinement, scratch, packages, project: spec.cwd };
    const start = await spec.runner.start(spec.program, context);
    // toolkiln may be installed behind a symlink, as where /home or ~/.cache is one.
    const shimFiles = start.read.flatMap((path) => tryRealPath(path) ?? []);
    const launch: Launch = {
      command: start.command,
      args: start.args,
      env: { ...baseEnvironment(spec, scratch), ...git?.env, ...access.env, ...start.env },
      cwd: spec.cwd ?? scratch,
      scratch,
      closed: spec.closed,
      runtimeFiles: [
        ...interpreter.read,
        ...shimFiles,
        ...(packages ? [packages] : []),
        ...git?.read ?? [],
      ],
      protection: spec.protection,
      keepAlive: spec.program.keepAlive,
      policy: {
        ...policy,
        run: [...policy.run, Deno.realPathSync(start.command), ...git?.run ?? []],
        memoryMb: policy.memoryMb + (start.overheadMb ?? 0),
      },
      unsandboxed: access.unsandboxed,
      mergeOutput: !start.wire.stdoutIsResult,
    };
    return { launch, setupMessage: start.greeting, wire: start.wire };
  } catch (error) {
    await removeScratch(scratch);
    throw error;
  }
}

async function chooseConfinement(
  { access, runner, protection }: WorkerSpec,
): Promise<LaunchContext["confinement"]> {
  if (access.unsandboxed) return "none";
  const { enforced, detail } = await sandboxStatus();
  if (enforced) return "kernel";
  // Deno judges a host by its name, so a wildcard would reach private addresses too.
  const namesHosts = !access.net.some(isWildcard);
  // Deno cannot leave a path out of a folder that it grants.
  const { paths = [], programFolders = [] } = protection?.() ?? {};
  const holdsProtected = (scope: string): boolean =>
    isGitScope(scope) || [...paths, ...programFolders].some((path) => isWithin(scope, path));
  const isSimple = access.run.length === 0 && namesHosts && !access.write.some(holdsProtected);
  if (runner.confinesItself && isSimple) return "runtime";
  throw new Failure(
    `This system cannot confine the tool, so it was not run: ${detail}\n` +
      `TypeScript and JavaScript tools still work if they declare no "run", no wildcard in ` +
      `"net", and no write scope that holds a protected path, as "." does. ` +
      `Any other tool needs "permissions": {"unsandboxed": true}, which asks the user ` +
      `for their full access.`,
    { code: "unavailable" },
  );
}
