import { join } from "node:path";
import type { LaunchContext } from "../../runners/runner.ts";
import type { Wire } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { makeScratch, removeScratch, sandboxStatus } from "../sandbox/mod.ts";
import type { BoundSecret } from "../network/binding.ts";
import { isWildcard } from "../network/scopes.ts";
import type { Launch, Policy } from "../sandbox/sandbox.ts";
import { isGitScope } from "../sandbox/scopes/names.ts";
import { isWithin } from "../files/real_path.ts";
import { tryRealPath } from "../files/stat.ts";
import { findMainCheckout } from "../git/repository.ts";
import { filesOfVenv, mergeFiles } from "../sandbox/toolchains/installation.ts";
import { managerVariables } from "../sandbox/toolchains/managers.ts";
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
  const { boundSecrets = [] } = spec;
  if (boundSecrets.length > 0 && confinement !== "kernel") throw cannotBind(boundSecrets, access);
  const dotGit = access.write.find(isGitScope);
  const git = dotGit
    ? await (await import("./git_settings.ts")).setUpGit(dotGit, spec.cwd)
    : undefined;
  const scratch = await makeScratch();
  try {
    const policy: Policy = {
      read: [...access.read, ...linkedGitFolders(spec)],
      write: [...access.write, scratch],
      writeFolders: access.writeFolders,
      run: access.run.map((program) => Deno.realPathSync(program)),
      standardPrograms: spec.runner.standardPrograms,
      helpers: access.run.length > 0,
      net: access.net,
      sockets: access.sockets,
      listen: access.listen,
      cache: spec.cache,
      memoryMb: spec.memoryMb,
      processes: LIMITS.processes,
    };
    const { cwd: project, sealed } = spec;
    const context = { interpreter, policy, confinement, scratch, packages, project, sealed };
    const start = await spec.runner.start(spec.program, context);
    // toolkiln may be installed behind a symlink, as where /home or ~/.cache is one.
    const shimFiles = start.read.flatMap((path) => tryRealPath(path) ?? []);
    const venvs = mergeFiles(access.run.map(filesOfVenv));
    const launch: Launch = {
      command: start.command,
      args: start.args,
      env: {
        ...baseEnvironment(spec, scratch),
        ...managerVariables(policy.run),
        ...git?.env,
        ...access.env,
        ...start.env,
      },
      cwd: spec.cwd ?? scratch,
      scratch,
      closed: spec.closed,
      runtimeFiles: [
        ...interpreter.read,
        ...shimFiles,
        ...venvs.read,
        ...(packages ? [packages] : []),
        ...git?.read ?? [],
      ],
      // A Python tool's dependencies have their launchers among the shim's files.
      programFolders: [...programFoldersOf(spec), ...venvs.run, ...packages ? shimFiles : []],
      loadsForEachCall: spec.runner.startsEachCall && access.run.length === 0 && !packages,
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
    const binds = boundSecrets.length > 0 && access.net.length > 0;
    return {
      launch: binds
        ? await (await import("./bound_secrets.ts")).withBoundSecrets(launch, boundSecrets)
        : launch,
      setupMessage: start.greeting,
      wire: start.wire,
    };
  } catch (error) {
    await removeScratch(scratch);
    throw error;
  }
}

/**
 * A tool that can start programs at all can start those that it built or installed. A granted
 * program, such as `npm` or `make`, can also start the scripts that it is able to read.
 */
function programFoldersOf({ access, runner, packages, cache }: WorkerSpec): string[] {
  const hasGrant = access.run.length > 0;
  const built = hasGrant || runner.standardPrograms ? [...access.write, cache] : [];
  // A write scope that the call makes or replaces is reached through the read scope above it.
  const holdsBuilt = (scope: string): boolean => built.some((at) => at && isWithin(scope, at));
  const read = access.read.filter((scope) => hasGrant || holdsBuilt(scope));
  return [...built, packages, ...read].filter((path) => path !== undefined);
}

/** A scope on a whole linked worktree covers its repository, as it would in the main checkout. */
function linkedGitFolders({ access, cwd }: WorkerSpec): string[] {
  const readsProject = [...access.read, ...access.write].some((scope) => scope === cwd);
  const main = readsProject && findMainCheckout(cwd!);
  return main ? [join(main, ".git")] : [];
}

/** The real value is never handed over in place of a placeholder that cannot work. */
function cannotBind([{ name }]: BoundSecret[], { unsandboxed }: WorkerSpec["access"]): Failure {
  const why = unsandboxed ? 'the tool is "unsandboxed"' : "this system has none";
  return new Failure(
    `The tool was not run. ${name} is bound to hosts, which only the kernel's sandbox can ` +
      `enforce, and ${why}. To let tools hold the value itself, the user can set it again ` +
      "without --host.",
    { code: "unavailable" },
  );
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
  const needsKernel = access.run.length > 0 || access.listen || Boolean(access.sockets?.length);
  const isSimple = !needsKernel && namesHosts && !access.write.some(holdsProtected);
  if (runner.confinesItself && isSimple) return "runtime";
  throw new Failure(
    `This system cannot confine the tool, so it was not run: ${detail}\n` +
      `TypeScript and JavaScript tools still work if they declare no "run" or "listen", no ` +
      `wildcard or socket in "net", and no write scope that holds a protected path, as "." does. ` +
      `Any other tool needs "permissions": {"unsandboxed": true}, which asks the user ` +
      `for their full access.`,
    { code: "unavailable" },
  );
}
