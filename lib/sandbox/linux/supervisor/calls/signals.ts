import { syscall } from "../../kernel/libc.ts";
import { ERROR, SYS } from "../../kernel/numbers.ts";
import type { CallFamily, Handler, SupervisedTree } from "../family.ts";

/**
 * Keeps signals within the tree, on kernels whose Landlock cannot, and paces new process groups.
 */
export function signalCalls({ processes }: SupervisedTree): CallFamily {
  const signalProcess: Handler = (call) => {
    if (processes.has(call.int(0))) return call.continue();
    return syscall(SYS.kill, call.int(0), 0) === -ERROR.ESRCH ? -ERROR.ESRCH : -ERROR.EPERM;
  };
  // A group never spans two sessions, so one with a member in the tree lies wholly in the tree.
  const signalGroup: Handler = (call) =>
    call.int(0) === 0 || processes.hasGroup(-call.int(0)) ? call.continue() : -ERROR.ESRCH;
  return {
    handlers: {
      kill: (call) => call.int(0) > 0 ? signalProcess(call) : signalGroup(call),
      tkill: signalProcess,
      tgkill: signalProcess,
      rt_sigqueueinfo: signalProcess,
      rt_tgsigqueueinfo: signalProcess,
      setsid: (call) => call.continue(),
      setpgid: (call) => call.continue(),
    },
  };
}
