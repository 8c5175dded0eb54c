import type { Variables } from "./frame.ts";
import type { Linkage } from "./link.ts";

/** The parent then retires, as its file of notes and Bash's own list of ended jobs only grow. */
const CALLS_PER_PARENT = 2_000;

// FUNCNEST turns endless recursion into a message, short of where the stack overflows.
const PREPARE = `set -eE; FUNCNEST=2000; trap '__kiln_note "$?" "$LINENO" "$BASH_COMMAND"' ERR`;
// A fork pays for each page as it first touches it. This touches most of them before the call.
const REHEARSE = `eval '__kiln_try() { local a="$1"; builtin printf %s "\${a#x}"; }; __kiln_try x'`;
const take = (code: string): string => `__kiln_begin; set -- "$ARGS"; eval "$${code}"`;

/** The tool's files, and the one line that serves calls. */
export function greeting({ files, again, mayTrap }: Linkage, keepAlive: boolean): Variables {
  const [own, ...captured] = files;
  let subshell = `${PREPARE}; ${REHEARSE}; ${take("__kiln_code")}`;
  if (keepAlive) {
    const next = take(again ? "__kiln_again" : "__kiln_code");
    subshell += `; while __kiln_finish $?; do __kiln_retire_if_calling; ` +
      `builtin echo "ready - $$" >&197; ${next}; done`;
  } else if (!mayTrap) subshell += "; __kiln_finish $?";
  const count = keepAlive ? 1 : CALLS_PER_PARENT;
  const loop = `__kiln_leave_scratch; for ((__kiln_n = 0; __kiln_n < ${count}; __kiln_n++)); ` +
    `do (${subshell}) & __kiln_watch $!; __kiln_retire_if_calling; done`;
  return [
    ["__kiln_loop", loop],
    ["__kiln_code", own.code],
    ["__kiln_again", again ?? ""],
    ...captured.flatMap(({ code, location }, index): [string, string][] => [
      [`__kiln_files[${index}]`, code],
      [`__kiln_paths[${index}]`, location],
    ]),
  ];
}
