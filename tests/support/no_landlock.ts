import { fileURLToPath } from "node:url";

/**
 * Wraps `{ command, args }` so that it starts where every Landlock call fails with ENOSYS, as on
 * an old kernel. Other fields are kept, and so is the process id. Linux only.
 */
export function withoutLandlock({ command, args = [], ...rest }) {
  const run = ["run", "-A", "-q", "--no-config", "--no-lock", fileURLToPath(import.meta.url)];
  return { ...rest, command: Deno.execPath(), args: [...run, command, ...args] };
}

if (import.meta.main) {
  const bpf = await import("../../lib/sandbox/linux/kernel/bpf.ts");
  const { longs, must, syscall, word } = await import("../../lib/sandbox/linux/kernel/libc.ts");
  const { ERROR, SYS } = await import("../../lib/sandbox/linux/kernel/numbers.ts");
  const landlock = [SYS.landlock_create_ruleset, SYS.landlock_add_rule, SYS.landlock_restrict_self];
  const program = [
    ...bpf.LOAD_NUMBER,
    ...bpf.whenAmong(landlock, bpf.fail(ERROR.ENOSYS)),
    ...bpf.ALLOW,
  ];
  const held = [];
  const filter = longs(program.length, word(bpf.assemble(program), held));
  const argv = longs(...Deno.args.map((text) => word(text, held)), 0);
  const { symbols } = Deno.dlopen("libc.so.6", {
    prctl: { parameters: ["i32", "i64", "i64", "i64", "i64"], result: "i32" },
    execvp: { parameters: ["i64", "buffer"], result: "i32" },
  });
  const [PR_SET_NO_NEW_PRIVS, SET_MODE_FILTER] = [38, 1];
  symbols.prctl(PR_SET_NO_NEW_PRIVS, 1n, 0n, 0n, 0n);
  must(syscall(SYS.seccomp, SET_MODE_FILTER, 0, filter), "install the filter");
  symbols.execvp(argv[0], argv);
  throw new Error(`Could not start ${Deno.args[0]}.`);
}
