import { Failure } from "../../../errors/failure.ts";
import { tryKill } from "../../backend.ts";
import type { Exit, Launch } from "../../sandbox.ts";
import { close, DescriptorMessage, open, pipe, socketPair } from "../kernel/descriptors.ts";
import { describeError, longs, must, syscall, word } from "../kernel/libc.ts";
import { FIRST_EXEC, SYS } from "../kernel/numbers.ts";
import { copyErrno, runSteps, type Step } from "./steps.ts";

const NOT_REACHED = -1;
const SIGKILL = 9;
const SIGPIPE = 13;
const PR_SET_PDEATHSIG = 1;
const SIGNALS = ("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT " +
  "CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS").split(" ");
const CHANNEL = 3;
/**
 * Once the other descriptors are closed, this is the lowest free number, so the listener gets it.
 */
const LISTENER = 4;

export interface Preparation {
  /** These run while the server's descriptors are still open. */
  steps: Step[];
  /** This step installs a seccomp filter, which opens its listener. */
  filter?: Step;
}

/** The server's ends of the child's descriptors. */
export interface Spawned {
  pid: number;
  pidfd: number;
  channel: number;
  stdout: number;
  stderr?: number;
  listener?: number;
}

/** Starts the program in a session of its own, unless any step of its preparation fails. */
export function spawn(launch: Launch, { steps, filter }: Preparation): Spawned {
  const ours: number[] = [];
  const theirs = [must(open("/dev/null"), "open /dev/null")];
  const link = ([near, far]: number[]): number => {
    ours.push(near);
    theirs.push(far);
    return near;
  };
  let pid = -1;
  try {
    const stdout = link(pipe());
    const stderr = launch.mergeOutput ? undefined : link(pipe());
    const channel = link(socketPair());
    const message = new DescriptorMessage(LISTENER);
    const sources = launch.mergeOutput ? theirs.toSpliced(1, 0, theirs[1]) : theirs;
    const { child, failure } = execAfter(launch, [
      ["setsid"],
      ["signal", SIGPIPE, 0],
      ["chdir", launch.cwd],
      ...steps,
      ["prctl", PR_SET_PDEATHSIG, SIGKILL],
      ...sources.map((source, target): Step => ["dup2", source, target]),
      ["syscall", SYS.close_range, LISTENER, 0xffffffff, 0],
      ...(filter ? [filter, ["sendmsg", CHANNEL, message.header, 0] satisfies Step] : []),
    ]);
    pid = child;
    if (failure) {
      const text = `${launch.command} could not be started (${failure}).`;
      throw new Failure(text, { code: "unavailable" });
    }
    const pidfd = must(syscall(SYS.pidfd_open, pid, 0), "watch a process");
    ours.push(pidfd);
    return { pid, pidfd, channel, stdout, stderr, listener: filter && message.receive(channel) };
  } catch (error) {
    ours.forEach(close);
    if (pid > 0) {
      tryKill(pid);
      reap(pid);
    }
    throw error;
  } finally {
    theirs.forEach(close);
  }
}

/** Collects a child that has ended. */
export function reap(pid: number): Exit {
  const status = new Int32Array(1);
  syscall(SYS.wait4, pid, status, 0, 0);
  const signal = status[0] & 0x7f;
  return signal ? { signal: `SIG${SIGNALS[signal - 1] ?? signal}` } : { code: status[0] >> 8 };
}

function execAfter(launch: Launch, steps: Step[]): { child: number; failure?: string } {
  const words = [launch.command, ...launch.args];
  const variables = Object.entries(launch.env).map(([name, value]) => `${name}=${value}`);
  if ([...words, ...variables].some((text) => text.includes("\0"))) {
    return { child: -1, failure: "an argument or variable holds a NUL character" };
  }
  const held: unknown[] = [];
  const [argv, envp] = [words, variables].map((texts) =>
    longs(...texts.map((text) => word(text, held)), 0)
  );
  // This is what keeps a program from starting unconfined. The steps cannot branch, so `execve`
  // is reached even after a failure. But this step first copies errno over the null pointer that
  // ends argv. If any step failed, that pointer is now a bad address, and `execve` fails too.
  const gate = copyErrno(argv.subarray(-1));
  const exec: Step = ["syscall", SYS.execve, launch.command, argv, envp, FIRST_EXEC];
  const all: Step[] = [...steps, gate, exec];
  // Each step's slot gets errno after it has run. An `execve` that works leaves its slot at zero.
  const errors = new Int32Array(all.length).fill(NOT_REACHED, 0, -1);
  const child = runSteps(all.flatMap((step, at) => [step, copyErrno(errors.subarray(at))]));
  held.length = 0;
  if (child < 0) return { child, failure: "the system allows no more processes" };
  const failed = errors.findIndex(Boolean);
  if (failed < 0) return { child };
  if (errors[failed] === NOT_REACHED) return { child, failure: "it was killed as it started" };
  const [name, subject] = all[failed] === exec ? ["execve", launch.command] : all[failed];
  const step = typeof subject === "object" ? name : `${name} ${subject}`;
  return { child, failure: `${step}: ${describeError(errors[failed])}` };
}
