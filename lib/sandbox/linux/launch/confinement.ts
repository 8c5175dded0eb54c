import { messageOf } from "../../../errors/failure.ts";
import type { SandboxStatus } from "../../sandbox.ts";
import { assemble } from "../kernel/bpf.ts";
import { close } from "../kernel/descriptors.ts";
import { filterFor, NEW_LISTENER, type Supervision } from "./filter.ts";
import { makeRuleset } from "./landlock.ts";
import { describeError, longs, must, syscall, word } from "../kernel/libc.ts";
import { AF_INET, ERROR, O_CLOEXEC, O_WRONLY, SOCK_STREAM, SYS } from "../kernel/numbers.ts";
import { type Preparation, reap } from "./spawn.ts";
import { CLEAR_ERRNO, copyErrno, runSteps, type Step } from "./steps.ts";

const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION = 0x20080522;
const CAP_DAC_OVERRIDE = 1 << 1;
const SET_MODE_FILTER = 1;
/**
 * With this flag, only a fatal signal interrupts a call that the supervisor has received, so no
 * call is made twice. It came in Linux 5.19, as did Landlock 2.
 */
const WAIT_KILLABLE = 32;

const filters = new Map<string, { header: BigInt64Array<ArrayBuffer>; held: unknown[] }>();

/** The steps by which a new process confines itself. */
export function confinementSteps(
  ruleset: number,
  abi: number,
  supervision: Supervision = "opens",
): Required<Preparation> {
  const flags = NEW_LISTENER | (abi >= 2 ? WAIT_KILLABLE : 0);
  return {
    steps: [
      dropCapabilities(),
      ["prctl", PR_SET_NO_NEW_PRIVS, 1],
      ["syscall", SYS.landlock_restrict_self, ruleset, 0],
    ],
    filter: ["syscall", SYS.seccomp, SET_MODE_FILTER, flags, filterHeader(abi, supervision)],
  };
}

/** Confines a process that is granted nothing, and has it try to read, write and connect. */
export function proveConfinement(abi: number): SandboxStatus {
  if (abi < 0) {
    const detail = `The kernel offers no Landlock (${describeError(-abi)}). It needs Linux 5.13 ` +
      `or later, with "landlock" in the lsm= boot setting and allowed by any container.`;
    return { enforced: false, detail };
  }
  try {
    const [landlock, read, write, seccomp, connection] = attemptForbidden(abi);
    if (landlock || seccomp) throw new Error(describeError(landlock || seccomp));
    const attempts = [read, write, connection];
    const refusals = [ERROR.EACCES, ERROR.EACCES, ERROR.ENOSYS];
    const passed = ["read", "write", "connection"].filter((_, at) => attempts[at] !== refusals[at]);
    if (passed.length > 0) throw new Error(`a forbidden ${passed.join(" and ")} was not refused`);
    return { enforced: true, detail: `Landlock ${abi} and seccomp` };
  } catch (error) {
    const detail = `Landlock and seccomp do not work here: ${messageOf(error)}.`;
    return { enforced: false, detail };
  }
}

function attemptForbidden(abi: number): Int32Array {
  const ruleset = makeRuleset([], abi);
  const socket = must(syscall(SYS.socket, AF_INET, SOCK_STREAM | O_CLOEXEC, 0), "make a socket");
  const { steps, filter } = confinementSteps(ruleset, abi);
  const portZero = Uint8Array.of(AF_INET, 0, 0, 0, 127, 0, 0, 1, ...new Uint8Array(8));
  const errors = new Int32Array(5).fill(ERROR.ESRCH);
  // With its listener closed, a call that the filter hands to the server fails with ENOSYS.
  const closeListener: Step = ["syscall", SYS.close_range, 1, 0xffffffff, 0];
  const stages: Step[][] = [
    [["dup2", socket, 0], ...steps],
    // These come before the filter, which would hand them over, so that Landlock has to refuse.
    [["open", "/dev/null", 0]],
    [["open", "/dev/null", O_WRONLY]],
    [closeListener, filter, closeListener],
    [["connect", 0, portZero, portZero.length]],
  ];
  const pid = runSteps(
    stages.flatMap((stage, at) => [CLEAR_ERRNO, ...stage, copyErrno(errors.subarray(at))]),
  );
  if (pid > 0) reap(pid);
  [ruleset, socket].forEach(close);
  return errors;
}

/**
 * Root keeps only the capability to ignore file modes, so that it can work in a project that
 * another user owns. Landlock still limits which files that reaches.
 */
function dropCapabilities(): Step {
  const header = Uint32Array.of(CAPABILITY_VERSION, 0);
  const current = new Uint32Array(6);
  must(syscall(SYS.capget, header, current), "read capabilities");
  const kept = Deno.uid() === 0 ? current[0] & CAP_DAC_OVERRIDE : 0;
  return ["capset", header, Uint32Array.of(kept, kept, 0, 0, 0, 0)];
}

/** Builds the `struct sock_fprog` for a filter, once. */
function filterHeader(abi: number, supervision: Supervision): BigInt64Array<ArrayBuffer> {
  const key = `${abi} ${supervision}`;
  if (!filters.has(key)) {
    const program = filterFor(abi, Deno.build.arch, supervision);
    const held: unknown[] = [];
    filters.set(key, { header: longs(program.length, word(assemble(program), held)), held });
  }
  return filters.get(key)!.header;
}
