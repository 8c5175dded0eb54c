import { type Backend, killIfThere, type Started } from "../backend.ts";
import { certificates, proxyVariables, VIRTUAL_PROXY_PORT } from "../network_environment.ts";
import type { Exit, Launch, Listener } from "../sandbox.ts";
import { backstops } from "./launch/resource_limits.ts";
import { Census, MARK_PREFIX } from "./processes/tracker.ts";
import { confinement, proveConfinement } from "./launch/confinement.ts";
import { close, open } from "./kernel/descriptors.ts";
import { fileRules } from "./launch/file_rules.ts";
import { allowOwnProc, landlockAbi, makeRuleset } from "./launch/landlock.ts";
import { longs, syscall } from "./kernel/libc.ts";
import { ERROR, O_PATH, O_WRONLY, SYS } from "./kernel/numbers.ts";
import { READABLE, watch } from "./kernel/poller.ts";
import { reap, spawn, type Spawned } from "./launch/spawn.ts";
import type { Step } from "./launch/steps.ts";
import { Stream } from "./kernel/stream.ts";
import { supervise } from "./supervisor/supervisor.ts";

const RLIMIT_CORE = 4;
/** Names are looked up over TCP, which the server answers, and as they were typed. */
const RESOLVER = { RES_OPTIONS: "use-vc", LOCALDOMAIN: "." };

/** Whether the kernel has what starting a process here needs: Linux 5.9 does. */
export function canSpawn(): boolean {
  return syscall(SYS.pidfd_open, 0, 0) === -ERROR.EINVAL &&
    syscall(SYS.close_range, 1, 0, 0) === -ERROR.EINVAL;
}

/** `abi` is the version of Landlock to use, at most the kernel's own. */
export function linuxBackend(abi: number = landlockAbi()): Backend {
  return {
    prove: () => Promise.resolve(proveConfinement(abi)),
    start(launch, listener, confined) {
      const census = new Census();
      const steps: Step[] = [census.step, ["setrlimit", RLIMIT_CORE, longs(0, 0)]];
      const child = confined ? spawnConfined(launch, steps, abi) : spawn(launch, { steps });
      census.begin(child.pid);
      offerToOomKiller(child.pid);
      return Promise.resolve(attend(child, { launch, listener, census }));
    },
  };
}

function spawnConfined(launch: Launch, first: Step[], abi: number): Spawned {
  const trust = certificates(launch.policy);
  const env = { ...trust.env, ...launch.env, ...proxyVariables(VIRTUAL_PROXY_PORT), ...RESOLVER };
  const ruleset = makeRuleset(fileRules(launch, trust.read), abi);
  try {
    const { steps, filter } = confinement(ruleset, abi);
    return spawn({ ...launch, env }, {
      steps: [...first, ...backstops(launch), ...allowOwnProc(ruleset), ...steps],
      filter,
    });
  } finally {
    close(ruleset);
  }
}

/** If the machine runs out of memory between two looks, the kernel ends a tool first. */
function offerToOomKiller(pid: number): void {
  const file = open(`/proc/${pid}/oom_score_adj`, O_WRONLY);
  syscall(SYS.write, file, "1000", 4);
  close(file);
}

function attend(
  child: Spawned,
  tree: { launch: Launch; listener: Listener; census: Census },
): Started {
  const { listener, census } = tree;
  const channel = new Stream(child.channel, (chunk) => listener.channel(chunk));
  const streams = [new Stream(child.stdout, (chunk) => listener.stdout(chunk)), channel];
  if (child.stderr) streams.unshift(new Stream(child.stderr, (chunk) => listener.stderr(chunk)));
  const stopSupervising = child.listener ? supervise(child.listener, tree) : undefined;
  // The rule for this file holds only while the kernel keeps it cached, which this makes sure of.
  const map = open(`/proc/${child.pid}/maps`, O_PATH);
  let reaped = false;
  // Until the first process is reaped, its id cannot come to name another group.
  const kill = (): void => void (reaped || killIfThere(-child.pid));

  async function finish(): Promise<Exit> {
    await new Promise<void>((resolve) => {
      const watching = watch(child.pidfd, READABLE, () => resolve(watching.close()));
    });
    kill();
    close(map);
    reaped = true;
    const exit = reap(child.pid);
    // A process that the kernel will not release has SIGKILL waiting for it.
    await census.endAllBut([]).catch(() => {});
    for (const stream of streams) stream.finish();
    await stopSupervising?.();
    return exit;
  }

  return {
    pid: child.pid,
    trace: MARK_PREFIX,
    watchMs: 15,
    send: (data) => channel.send(data),
    usage: (most) => Promise.resolve(census.usage(most)),
    async sweep(keep) {
      await census.sweep(keep);
      for (const stream of streams) if (stream !== channel) stream.drain();
    },
    kill() {
      kill();
      // Those that left the group may be forking too, and would soon leave the server no CPU.
      if (!reaped) census.killWatched();
    },
    finished: finish(),
  };
}
