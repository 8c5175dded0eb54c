import { Failure } from "../../errors/failure.ts";
import { type Backend, type RunningTree, tryKill } from "../backend.ts";
import { certificates, proxyVariables, VIRTUAL_PROXY_PORT } from "../network_environment.ts";
import type { Exit, Launch } from "../sandbox.ts";
import { resourceLimits } from "./launch/resource_limits.ts";
import { adoptOrphans, ProcessTracker, TAG_PREFIX } from "./processes/tracker.ts";
import { confinementSteps, proveConfinement } from "./launch/confinement.ts";
import { close, open, readProc } from "./kernel/descriptors.ts";
import { fileRules } from "./launch/file_rules.ts";
import { allowOwnProc, landlockAbi, makeRuleset, type Rule } from "./launch/landlock.ts";
import { longs, syscall } from "./kernel/libc.ts";
import { ERROR, O_PATH, O_WRONLY, SYS } from "./kernel/numbers.ts";
import { READABLE, watch } from "./kernel/poller.ts";
import { reap, spawn, type Spawned } from "./launch/spawn.ts";
import type { Step } from "./launch/steps.ts";
import { Stream } from "./kernel/stream.ts";
import { needsSupervision, ScopedFiles } from "./scopes/scoped_files.ts";
import type { SupervisedTree } from "./supervisor/family.ts";
import { supervise } from "./supervisor/supervisor.ts";

const RLIMIT_CORE = 4;
/** These make glibc look names up over TCP, which the server answers, and add no search domain. */
const RESOLVER = { RES_OPTIONS: "use-vc", LOCALDOMAIN: "." };

/** Tells whether the kernel has the calls that `spawn` needs, which came with Linux 5.9. */
export function canSpawn(): boolean {
  return syscall(SYS.pidfd_open, 0, 0) === -ERROR.EINVAL &&
    syscall(SYS.close_range, 1, 0, 0) === -ERROR.EINVAL;
}

/** `abi` is the version of Landlock to use, at most the kernel's own. */
export function linuxBackend(abi: number = landlockAbi()): Backend {
  return {
    prove: () => Promise.resolve(proveConfinement(abi)),
    start(launch, listener, confined) {
      const processes = new ProcessTracker();
      const steps: Step[] = [processes.tagStep, ["setrlimit", RLIMIT_CORE, longs(0, 0)]];
      const rules = confined ? fileRules(launch, certificates(launch.policy).read) : [];
      const tree = { launch, listener, processes };
      const files = new ScopedFiles(rules, tree);
      const child = confined
        ? spawnConfined(launch, { steps, rules, abi })
        : spawn(launch, { steps });
      processes.begin(child.pid);
      preferForOomKill(child.pid);
      return Promise.resolve(monitor(child, { ...tree, files }));
    },
  };
}

function spawnConfined(
  launch: Launch,
  { steps: first, rules, abi }: { steps: Step[]; rules: Rule[]; abi: number },
): Spawned {
  const supervisesFiles = needsSupervision(launch);
  if (supervisesFiles) prepareToReadMemory();
  const supervision = supervisesFiles ? "all" : launch.loadsForEachCall ? "few" : "opens";
  const trust = certificates(launch.policy);
  const env = { ...trust.env, ...launch.env, ...proxyVariables(VIRTUAL_PROXY_PORT), ...RESOLVER };
  const ruleset = makeRuleset(rules, abi);
  try {
    const { steps, filter } = confinementSteps(ruleset, abi, supervision);
    return spawn({ ...launch, env }, {
      steps: [...first, ...resourceLimits(launch), ...allowOwnProc(ruleset), ...steps],
      filter,
    });
  } finally {
    close(ruleset);
  }
}

/** The supervisor reads each path from the tool's memory, which Yama may restrict. */
function prepareToReadMemory(): void {
  const level = Number(readProc("sys/kernel/yama/ptrace_scope"));
  if (level < (Deno.uid() === 0 ? 3 : 2)) return adoptOrphans();
  throw new Failure(
    `kernel.yama.ptrace_scope is ${level}, so toolkiln cannot see which files a tool opens. A tool ` +
      "with a write scope, or a folder to read, needs that setting at 0 or 1.",
    { code: "unavailable" },
  );
}

/** If the machine runs out of memory between two samples, the kernel kills a tool first. */
function preferForOomKill(pid: number): void {
  const file = open(`/proc/${pid}/oom_score_adj`, O_WRONLY);
  syscall(SYS.write, file, "1000", 4);
  close(file);
}

function monitor(
  child: Spawned,
  tree: SupervisedTree,
): RunningTree {
  const { launch, listener, processes, files } = tree;
  const supervisesFiles = child.listener !== undefined && needsSupervision(launch);
  const channel = new Stream(child.channel, (chunk) => listener.channel(chunk));
  const streams = [new Stream(child.stdout, (chunk) => listener.stdout(chunk)), channel];
  if (child.stderr) streams.unshift(new Stream(child.stderr, (chunk) => listener.stderr(chunk)));
  const stopSupervising = child.listener ? supervise(child.listener, tree) : undefined;
  // A Landlock rule on a file in /proc lapses if the kernel drops that file from its cache.
  // Holding the file open prevents that.
  const map = open(`/proc/${child.pid}/maps`, O_PATH);
  let reaped = false;
  // Until the first process is reaped, its id cannot come to name another group.
  const kill = (): void => void (reaped || tryKill(-child.pid));

  async function finish(): Promise<Exit> {
    await new Promise<void>((resolve) => {
      const watching = watch(child.pidfd, READABLE, () => resolve(watching.close()));
    });
    kill();
    close(map);
    reaped = true;
    const exit = reap(child.pid);
    // A process that is stuck in the kernel has SIGKILL pending, so nothing more can be done.
    await processes.killAllExcept([]).catch(() => {});
    for (const stream of streams) stream.finish();
    await stopSupervising?.();
    if (supervisesFiles) await files.cleanUp();
    return exit;
  }

  return {
    pid: child.pid,
    reaperKey: TAG_PREFIX,
    sampleMs: 15,
    calls: supervisesFiles ? files : undefined,
    send: (data) => channel.send(data),
    usage: (limits) => Promise.resolve(processes.usage(limits)),
    async sweep(keep) {
      await processes.sweep(keep);
      for (const stream of streams) if (stream !== channel) stream.drain();
    },
    kill() {
      kill();
      // Processes that left the group may be forking too, and would soon starve the server of CPU.
      if (!reaped) processes.killNow();
    },
    finished: finish(),
  };
}
