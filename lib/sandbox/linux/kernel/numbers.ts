/** The kernel's numbers for system calls: on x86-64, then on arm64, which lacks the oldest. */
const CALLS = {
  socket: [41, 198],
  socketpair: [53, 199],
  connect: [42, 203],
  bind: [49, 200],
  listen: [50, 201],
  sendto: [44, 206],
  sendmsg: [46, 211],
  sendmmsg: [307, 269],
  clone: [56, 220],
  execve: [59, 221],
  setsid: [112, 157],
  setpgid: [109, 154],
  unshare: [272, 97],
  setns: [308, 268],
  ptrace: [101, 117],
  process_vm_readv: [310, 270],
  process_vm_writev: [311, 271],
  kcmp: [312, 272],
  bpf: [321, 280],
  perf_event_open: [298, 241],
  userfaultfd: [323, 282],
  keyctl: [250, 219],
  add_key: [248, 217],
  request_key: [249, 218],
  shmget: [29, 194],
  shmat: [30, 196],
  shmctl: [31, 195],
  semget: [64, 190],
  semop: [65, 193],
  semctl: [66, 191],
  semtimedop: [220, 192],
  msgget: [68, 186],
  msgsnd: [69, 189],
  msgrcv: [70, 188],
  msgctl: [71, 187],
  mq_open: [240, 180],
  mq_unlink: [241, 181],
  mount: [165, 40],
  umount2: [166, 39],
  pivot_root: [155, 41],
  chroot: [161, 51],
  memfd_create: [319, 279],
  open_by_handle_at: [304, 265],
  fanotify_init: [300, 262],
  inotify_add_watch: [254, 27],
  syslog: [103, 116],
  setpriority: [141, 140],
  ioprio_set: [251, 30],
  sched_setaffinity: [203, 122],
  sched_setscheduler: [144, 119],
  sched_setparam: [142, 118],
  sched_setattr: [314, 274],
  migrate_pages: [256, 238],
  move_pages: [279, 239],
  prlimit64: [302, 261],
  setrlimit: [160, 164],
  seccomp: [317, 277],
  ioctl: [16, 29],
  fcntl: [72, 25],
  kill: [62, 129],
  tkill: [200, 130],
  tgkill: [234, 131],
  rt_sigqueueinfo: [129, 138],
  rt_tgsigqueueinfo: [297, 240],
  open: [2],
  openat: [257, 56],
  creat: [85],
  mkdir: [83],
  mkdirat: [258, 34],
  mknod: [133],
  mknodat: [259, 33],
  symlink: [88],
  symlinkat: [266, 36],
  link: [86],
  linkat: [265, 37],
  rename: [82],
  renameat: [264, 38],
  renameat2: [316, 276],
  rmdir: [84],
  unlink: [87],
  unlinkat: [263, 35],
  getdents64: [217, 61],
  statx: [332, 291],
  truncate: [76, 45],
  ftruncate: [77, 46],
  flock: [73, 32],
  chmod: [90],
  fchmod: [91, 52],
  fchmodat: [268, 53],
  chown: [92],
  lchown: [94],
  fchown: [93, 55],
  fchownat: [260, 54],
  utime: [132],
  utimes: [235],
  futimesat: [261],
  utimensat: [280, 88],
  setxattr: [188, 5],
  lsetxattr: [189, 6],
  fsetxattr: [190, 7],
  getxattr: [191, 8],
  lgetxattr: [192, 9],
  listxattr: [194, 11],
  llistxattr: [195, 12],
  removexattr: [197, 14],
  lremovexattr: [198, 15],
  fremovexattr: [199, 16],
  read: [0, 63],
  write: [1, 64],
  close: [3, 57],
  pipe2: [293, 59],
  getsockopt: [55, 209],
  setsockopt: [54, 208],
  getsockname: [51, 204],
  recvmsg: [47, 212],
  epoll_create1: [291, 20],
  epoll_ctl: [233, 21],
  eventfd2: [290, 19],
  wait4: [61, 260],
  capget: [125, 90],
  prctl: [157, 167],
  tee: [276, 77],
  chdir: [80, 49],
  ppoll: [271, 73],
  pread64: [17, 67],
  pwrite64: [18, 68],
  readlinkat: [267, 78],
  pidfd_send_signal: [424, 424],
  io_uring_setup: [425, 425],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
  pidfd_open: [434, 434],
  clone3: [435, 435],
  close_range: [436, 436],
  openat2: [437, 437],
  pidfd_getfd: [438, 438],
  process_madvise: [440, 440],
  landlock_create_ruleset: [444, 444],
  landlock_add_rule: [445, 445],
  landlock_restrict_self: [446, 446],
  memfd_secret: [447, 447],
  process_mrelease: [448, 448],
  fchmodat2: [452, 452],
} satisfies Record<string, number[]>;

export type CallName = keyof typeof CALLS;
export type Architecture = typeof Deno.build.arch;

/** -1 stands for a call that the architecture lacks. */
export function callNumbers(architecture: Architecture): Record<CallName, number> {
  const column = architecture === "x86_64" ? 0 : 1;
  const pairs = Object.entries(CALLS).map(([name, numbers]) => [name, numbers[column] ?? -1]);
  return Object.fromEntries(pairs);
}

export const SYS = callNumbers(Deno.build.arch);

const IS_X86 = Deno.build.arch === "x86_64";
export const O_DIRECTORY = IS_X86 ? 0x10000 : 0x4000;
export const O_NOFOLLOW = IS_X86 ? 0x20000 : 0x8000;

// The rest are the same on both architectures.
export const ERROR = {
  EPERM: 1,
  ENOENT: 2,
  ESRCH: 3,
  EIO: 5,
  ENXIO: 6,
  EBADF: 9,
  EAGAIN: 11,
  EACCES: 13,
  EFAULT: 14,
  EEXIST: 17,
  EXDEV: 18,
  ENOTDIR: 20,
  EISDIR: 21,
  EINVAL: 22,
  EMFILE: 24,
  ENOTTY: 25,
  ENOSPC: 28,
  ENAMETOOLONG: 36,
  ENOSYS: 38,
  ELOOP: 40,
  ENOTSOCK: 88,
  ENOTSUP: 95,
  EADDRINUSE: 98,
  EISCONN: 106,
  ECONNREFUSED: 111,
  EINPROGRESS: 115,
} as const;

export const AT_FDCWD = -100;
export const AT_SYMLINK_NOFOLLOW = 0x100;
export const AT_REMOVEDIR = 0x200;
export const AT_SYMLINK_FOLLOW = 0x400;
export const AT_EMPTY_PATH = 0x1000;
export const RESOLVE_NO_SYMLINKS = 4;
/** The bits of a mode that a tool may set: all but set-user-id and set-group-id. */
export const MODE_BITS = 0o1777;
export const O_WRONLY = 1;
export const O_RDWR = 2;
export const O_ACCMODE = 3;
export const O_CREAT = 0x40;
export const O_EXCL = 0x80;
export const O_NOCTTY = 0x100;
export const O_TRUNC = 0x200;
export const O_TMPFILE = 0x400000;
export const O_NONBLOCK = 0x800;
export const O_CLOEXEC = 0x80000;
export const O_PATH = 0x200000;
export const F_SETFL = 4;
export const AF_UNIX = 1;
export const AF_INET = 2;
export const AF_INET6 = 10;
export const SOCK_STREAM = 1;
export const SOL_SOCKET = 1;
export const RLIMIT_LOCKS = 10;
/**
 * The launch passes this as a spare argument of its `execve`, which the filter then lets through.
 * The server is suspended until that call, and could not answer it.
 */
export const FIRST_EXEC = 0x6b696c6e;
