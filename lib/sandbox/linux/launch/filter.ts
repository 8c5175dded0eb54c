import {
  ABOVE,
  ALLOW,
  argument,
  EQUALS,
  fail,
  HAS_ANY,
  KILL,
  LOAD_ARCHITECTURE,
  LOAD_NUMBER,
  masked,
  NOTIFY,
  type Program,
  unless,
  when,
  whenAmong,
} from "../kernel/bpf.ts";
import { SCOPES_SINCE, TRUNCATE_SINCE } from "./landlock.ts";
import {
  AF_INET,
  AF_INET6,
  AF_UNIX,
  type Architecture,
  type CallName,
  callNumbers,
  ERROR,
  FIRST_EXEC,
  O_ACCMODE,
  O_CLOEXEC,
  O_CREAT,
  O_NONBLOCK,
  O_PATH,
  O_RDWR,
  O_TRUNC,
  O_WRONLY,
  RLIMIT_LOCKS,
  SOCK_STREAM,
} from "../kernel/numbers.ts";

type Rule = [calls: string, verdict: Program];

const AUDIT_ARCHITECTURE = { x86_64: 0xc000003e, aarch64: 0xc00000b7 };
/** Later calls, and x86's x32 calls, are treated as a kernel without them would treat them. */
const LAST_REVIEWED_CALL = 452;
/** `open_tree` to `fspick`, and `mount_setattr`. */
const NEW_MOUNT_CALLS = [428, 429, 430, 431, 432, 433, 442];
/** The CLONE_NEW flags, and CLONE_PARENT, which would give the server children. */
const CLONE_ESCAPES = 0x7e020000 | 0x8000;
/** TCGETS, TCGETS2, TIOCGPGRP, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX. */
const HARMLESS_IOCTLS = [0x5401, 0x802c542a, 0x540f, 0x5413, 0x541b, 0x5421, 0x5450, 0x5451];
/**
 * These set up a pseudo-terminal: its modes, size, queues, session and number. TIOCSTI, which types
 * into a terminal, is not among them.
 */
const TERMINAL_IOCTLS = [
  ...[0x5402, 0x5403, 0x5404, 0x402c542b, 0x402c542c, 0x402c542d, 0x5414, 0x5409, 0x540a, 0x540b],
  ...[0x5411, 0x5420, 0x540e, 0x5410, 0x5422, 0x5429, 0x80045430, 0x40045431],
];
const ALLOWED_IOCTLS = [...HARMLESS_IOCTLS, ...TERMINAL_IOCTLS];
/**
 * F_SETOWN and F_SETOWN_EX aim signals, F_SETLEASE stalls other programs, F_NOTIFY watches them.
 */
const INTRUSIVE_FCNTLS = [8, 15, 1024, 1026];
const MSG_FASTOPEN = 0x20000000;
const SOCK_SEQPACKET = 5;
const IPPROTO_TCP = 6;
const PR_SET_DUMPABLE = 4;
export const NEW_LISTENER = 8;

const FORBID = fail(ERROR.EPERM);
const DENY = fail(ERROR.EACCES);
/** Programs fall back to an older way when a call does not exist. */
const ABSENT = fail(ERROR.ENOSYS);

function withoutFlags(index: number, flags: number): Program {
  return [...argument(index), ...when(HAS_ANY, flags, FORBID), ...ALLOW];
}

/** Falls through if the loaded argument is one of the values, and runs `otherwise` if it is not. */
function needs(load: Program, values: number[], otherwise: Program): Program {
  return [...load, ...values.reduceRight((rest, value) => unless(EQUALS, value, rest), otherwise)];
}

const SOCKET_TYPE = [...argument(1), ...masked(0xf)];
const ON_ITSELF = needs(argument(0), [0], FORBID);

const ALWAYS: Rule[] = [
  // These reach other processes, or objects that the kernel shares between processes.
  ["ptrace process_vm_readv process_vm_writev process_madvise process_mrelease kcmp", FORBID],
  ["pidfd_getfd perf_event_open bpf userfaultfd syslog keyctl add_key request_key", FORBID],
  ["shmget shmat shmctl semget semop semctl semtimedop", FORBID],
  ["msgget msgsnd msgrcv msgctl mq_open mq_unlink", FORBID],
  ["sched_setaffinity sched_setscheduler sched_setparam sched_setattr", [...ON_ITSELF, ...ALLOW]],
  ["migrate_pages move_pages", [...ON_ITSELF, ...ALLOW]],
  ["setpriority", [...ON_ITSELF, ...needs(argument(1), [0], FORBID), ...ALLOW]],
  ["ioprio_set", FORBID],
  // These would get round Landlock, this filter or the memory limit.
  ["mount umount2 pivot_root chroot unshare setns open_by_handle_at", FORBID],
  ["fanotify_init inotify_add_watch", DENY],
  ["io_uring_setup io_uring_enter io_uring_register clone3 memfd_create memfd_secret", ABSENT],
  ["clone", withoutFlags(0, CLONE_ESCAPES)],
  ["seccomp", withoutFlags(1, NEW_LISTENER)],
  ["ioctl", [...needs(argument(1), ALLOWED_IOCTLS, fail(ERROR.ENOTTY)), ...ALLOW]],
  ["fcntl", [...argument(1), ...whenAmong(INTRUSIVE_FCNTLS, FORBID), ...ALLOW]],
  // One signal kills a whole process group. Making each new group wait for the server keeps a
  // fork bomb from making groups faster than the server can kill them.
  ["setsid setpgid", NOTIFY],
  // This limit holds the tag by which the tree's processes are found.
  ["setrlimit", [...argument(0), ...when(EQUALS, RLIMIT_LOCKS, FORBID), ...ALLOW]],
  ["prlimit64", [
    ...ON_ITSELF,
    ...argument(1),
    ...when(EQUALS, RLIMIT_LOCKS, [
      ...needs(argument(2), [0], FORBID),
      ...needs(argument(2, "high"), [0], FORBID),
    ]),
    ...ALLOW,
  ]],
  // Only stream sockets are allowed, and the supervisor connects or binds each one.
  ["socket", [
    ...needs(argument(0), [AF_INET, AF_INET6, AF_UNIX], DENY),
    ...needs(SOCKET_TYPE, [SOCK_STREAM], DENY),
    ...needs(argument(2), [0, IPPROTO_TCP], DENY),
    ...ALLOW,
  ]],
  // A socket of a datagram pair could still send to any named socket.
  ["socketpair", [
    ...needs(argument(0), [AF_UNIX], DENY),
    ...needs(SOCKET_TYPE, [SOCK_STREAM, SOCK_SEQPACKET], DENY),
    ...ALLOW,
  ]],
  ["sendto sendmmsg", withoutFlags(3, MSG_FASTOPEN)],
  ["sendmsg", withoutFlags(2, MSG_FASTOPEN)],
  ["connect bind listen", NOTIFY],
  ["execve", [...argument(3), ...when(EQUALS, FIRST_EXEC, ALLOW), ...NOTIFY]],
  // The supervisor serves /proc, shared memory and terminals, which Landlock cannot grant.
  ["creat link linkat unlink unlinkat getdents64", NOTIFY],
  // Landlock does not cover a file's attributes.
  ["chmod fchmod fchmodat fchmodat2 chown lchown fchown fchownat", NOTIFY],
  ["utime utimes futimesat utimensat", NOTIFY],
  ["setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr", fail(ERROR.ENOTSUP)],
  // These take a path, and would read any file's attributes. The forms that take a descriptor
  // are allowed, because Landlock checked the file when it was opened.
  ["getxattr lgetxattr listxattr llistxattr", fail(ERROR.ENOTSUP)],
];

/** Before version 6, Landlock cannot keep signals within the tree. */
const WITHOUT_SCOPES: Rule[] = [
  ["kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", NOTIFY],
  ["pidfd_send_signal", ABSENT],
];

/** Before version 3, Landlock does not cover truncation. */
const WITHOUT_TRUNCATE: Rule[] = [
  ["truncate", NOTIFY],
  ["openat2", ABSENT],
];

/** An O_PATH descriptor can neither read nor write, so the kernel may give one by itself. */
function notifyUnlessPathOnly(index: number): Program {
  return [...argument(index), ...when(HAS_ANY, O_PATH, ALLOW), ...NOTIFY];
}

/** In a tool that has scopes, the supervisor makes every call that opens or changes a file. */
const WITH_SUPERVISED_FILES: Rule[] = [
  ["open", notifyUnlessPathOnly(1)],
  ["openat", notifyUnlessPathOnly(2)],
  // This one keeps its flags in memory, where the filter cannot see them.
  ["openat2", ABSENT],
  ["creat truncate mkdir mkdirat mknod mknodat symlink symlinkat link linkat", NOTIFY],
  ["rename renameat renameat2 rmdir unlink unlinkat getdents64 chdir", NOTIFY],
  // The supervisor could not read the paths of a process that is not dumpable. It writes no core
  // file either way, so the call is skipped and reports success.
  ["prctl", [...argument(0), ...when(EQUALS, PR_SET_DUMPABLE, fail(0)), ...ALLOW]],
];

/**
 * How much of a tool's use of files stops in the supervisor.
 *
 * - `all`: the tool has scopes, so every call that opens or changes a file does.
 * - `opens`: Landlock alone guards its files. Opens stop only so that /proc can be served.
 * - `few`: the same, less the opens with which a program loads its libraries.
 */
export type Supervision = "all" | "opens" | "few";

/** Lets Landlock alone judge the opens that have exactly one of these sets of flags. */
function passingOpens(flags: number[]): Rule[] {
  const verdict = (index: number): Program => [
    ...argument(index),
    ...whenAmong(flags, ALLOW),
    // O_TRUNC empties a file even when it is opened only for reading, which old Landlock allows.
    ...masked(O_TRUNC | O_ACCMODE),
    ...whenAmong([O_TRUNC, O_TRUNC | O_ACCMODE], DENY),
    ...notifyUnlessPathOnly(index),
  ];
  return [["open", verdict(1)], ["openat", verdict(2)]];
}

/** Ruby loads each of its files in this way. */
const RUBY_LOAD = O_NONBLOCK | O_CLOEXEC;
/** As it starts, Bash redirects to /dev/null and looks for a terminal. */
const SHELL_START = [O_WRONLY | O_CREAT | O_TRUNC, O_RDWR | O_NONBLOCK];

const BY_SUPERVISION: Record<Supervision, Rule[]> = {
  all: WITH_SUPERVISED_FILES,
  opens: passingOpens([RUBY_LOAD]),
  few: [...passingOpens([RUBY_LOAD, O_CLOEXEC, ...SHELL_START]), ["execve", ALLOW]],
};

/** The seccomp filter that covers what this version of Landlock does not. The first rule wins. */
export function filterFor(
  abi: number,
  architecture: Architecture,
  supervision: Supervision = "opens",
): Program {
  const numbers = callNumbers(architecture);
  const rules = [
    ...BY_SUPERVISION[supervision],
    ...(abi < SCOPES_SINCE ? WITHOUT_SCOPES : []),
    ...(abi < TRUNCATE_SINCE ? WITHOUT_TRUNCATE : []),
    ...ALWAYS,
  ];
  const numberOf = (name: string): number => {
    if (!(name in numbers)) throw new Error(`The system call ${name} has no number.`);
    return numbers[name as CallName];
  };
  return [
    ...LOAD_ARCHITECTURE,
    ...unless(EQUALS, AUDIT_ARCHITECTURE[architecture], KILL),
    ...LOAD_NUMBER,
    ...when(ABOVE, LAST_REVIEWED_CALL, ABSENT),
    ...whenAmong(NEW_MOUNT_CALLS, FORBID),
    ...rules.flatMap(([calls, verdict]) =>
      whenAmong(calls.split(" ").map(numberOf).filter((number) => number >= 0), verdict)
    ),
    ...ALLOW,
  ];
}
