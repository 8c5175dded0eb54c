import { frame } from "./frame.ts";
import type { Linkage } from "./link.ts";

/** The parent then retires, as its file of notes and Bash's own list of ended jobs only grow. */
const CALLS_PER_PARENT = 2_000;

// FUNCNEST turns endless recursion into a message, short of where the stack overflows.
const PREPARE = `set -eE; FUNCNEST=2000; trap '__kiln_note "$?" "$LINENO" "$BASH_COMMAND"' ERR`;
const SEED = "RANDOM=$__kiln_seed SECONDS=0";
const run = (code: string): string => `set -- "$ARGS"; eval "$__kiln_refuse"; eval "$${code}"`;

/** The tool's files, and the one line that serves calls. */
export function greeting({ files, again }: Linkage, keepAlive: boolean): string {
  const [own, ...captured] = files;
  let subshell = `${PREPARE}; __kiln_begin; ${SEED}; ${run("__kiln_code")}`;
  if (keepAlive) {
    const next = `__kiln_reply result -; builtin echo "ready - $$" >&197; __kiln_begin`;
    const checked = "__kiln_status=$?; ((__kiln_status == 0)) || exit $__kiln_status";
    subshell += `; while ${checked}; do ${next}; ${
      run(again ? "__kiln_again" : "__kiln_code")
    }; done`;
  }
  const count = keepAlive ? 1 : CALLS_PER_PARENT;
  const loop = `__kiln_leave_scratch; for ((__kiln_n = 0; __kiln_n < ${count}; __kiln_n++)); ` +
    `do (${subshell}) & __kiln_watch $!; done`;
  return frame([
    ["__kiln_loop", loop],
    ["__kiln_code", own.code],
    ["__kiln_again", again ?? ""],
    ...captured.flatMap(({ code, location }, index): [string, string][] => [
      [`__kiln_files[${index}]`, code],
      [`__kiln_paths[${index}]`, location],
    ]),
  ]);
}
