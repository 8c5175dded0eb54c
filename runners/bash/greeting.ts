import type { Variables } from "./frame.ts";
import type { Linkage } from "./link.ts";
import type { Traces } from "./reuse.ts";

/** The parent then retires, as its files and Bash's own list of ended jobs only grow. */
const CALLS_PER_PARENT = 2_000;

// FUNCNEST turns endless recursion into a message, short of where the stack overflows.
const PREPARE = `set -eE; FUNCNEST=2000; trap '__kiln_note "$?" "$LINENO" "$BASH_COMMAND"' ERR`;
// A fork pays for each page as it first touches it. This touches most of them before the call.
const REHEARSE = `eval '__kiln_try() { local a="$1"; builtin printf %s "\${a#x}"; }; __kiln_try x'`;
const another = (most: number): string => `((++__kiln_calls <= ${most}))`;
const take = (code: string): string => `__kiln_begin; set -- "$ARGS"; eval "$${code}"`;

export interface Lifetime {
  keepAlive: boolean;
  /** With these, a subshell takes further calls for as long as each leaves it clean. */
  traces?: Traces;
}

/** The tool's files, and the one line that serves calls. */
export function greeting(linkage: Linkage, lifetime: Lifetime): Variables {
  const [own, ...captured] = linkage.files;
  const { keepAlive, traces } = lifetime;
  const loop = `__kiln_leave_scratch; ${traces ? "__kiln_define_look; " : ""}` +
    `while ${another(keepAlive ? 1 : CALLS_PER_PARENT)}; ` +
    `do (${subshell(linkage, lifetime)}) & __kiln_watch $!; __kiln_retire_if_calling; done`;
  return [
    ["__kiln_loop", loop],
    ["__kiln_code", own.code],
    ["__kiln_again", linkage.again ?? ""],
    ...array("__kiln_files", captured.map(({ code }) => code)),
    ...array("__kiln_paths", captured.map(({ location }) => location)),
    ...array("__kiln_functions", traces?.functions),
    ...array("__kiln_variables", traces?.variables),
  ];
}

function subshell({ again, mayTrap, mayCall }: Linkage, { keepAlive, traces }: Lifetime): string {
  const start = `${PREPARE}; ${REHEARSE}`;
  const call = take("__kiln_code");
  if (keepAlive) {
    const next = again ? take("__kiln_again") : call;
    const stay = `${mayCall ? "__kiln_count_ended; " : ""}__kiln_stay`;
    return `${start}; ${call}; while __kiln_finish $?; do ${stay}; ${next}; done`;
  }
  if (mayTrap) return `${start}; ${call}`;
  if (!traces) return `${start}; ${call}; __kiln_finish $?`;
  return `${start}; __kiln_look 2>/dev/null || :; ${call}; ` +
    `while __kiln_finish $? && __kiln_restore && ${another(CALLS_PER_PARENT)}; ` +
    `do __kiln_stay; ${call}; done`;
}

function array(name: string, items: string[] = []): [string, string][] {
  return items.map((item, index) => [`${name}[${index}]`, item]);
}
