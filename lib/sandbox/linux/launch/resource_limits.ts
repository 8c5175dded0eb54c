import { LIMITS } from "../../../product/limits.ts";
import type { Launch } from "../../sandbox.ts";
import { readProc } from "../kernel/descriptors.ts";
import { longs, syscall } from "../kernel/libc.ts";
import { SYS } from "../kernel/numbers.ts";
import type { Step } from "./steps.ts";

const [RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_NPROC] = [1, 2, 6];
const MIB = 1024 * 1024;
/** The kernel counts all of a user's threads, in every program. */
const SPARE_TASKS = 4096;
/** The kernel counts memory that is reserved and never touched: stacks, and pools for each core. */
const SPARE_MB = 4096 + 128 * navigator.hardwareConcurrency;

/**
 * Loose limits that the kernel enforces between the watchdog's samples, however busy the server is.
 */
export function resourceLimits({ policy, scratch }: Launch): Step[] {
  const tasks = parseInt(readProc("loadavg").split("/")[1]);
  // The limit on a file's size would apply in a write scope too, so only tools without one get it.
  const onlyScratch = !policy.cache && policy.write.every((path) => path === scratch);
  return [
    lowerLimit(RLIMIT_NPROC, tasks + SPARE_TASKS),
    lowerLimit(RLIMIT_DATA, Math.ceil(2 * policy.memoryMb + SPARE_MB) * MIB),
    ...onlyScratch ? [lowerLimit(RLIMIT_FSIZE, 2 * LIMITS.scratchBytes)] : [],
  ];
}

function lowerLimit(resource: number, bound: number): Step {
  const limit = longs(0, 0);
  syscall(SYS.prlimit64, 0, resource, 0, limit);
  const lower = limit[0] >= 0 && limit[0] < bound ? limit[0] : bound;
  return ["setrlimit", resource, longs(lower, lower)];
}
