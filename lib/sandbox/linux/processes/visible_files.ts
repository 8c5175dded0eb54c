import type { ProcessTracker } from "./tracker.ts";

/** The server opens these with its own rights, so `mem`, `net` and the like are not among them. */
const OF_A_PROCESS = new Set([
  ...["", "task", "children", "fd", "fdinfo", "cmdline", "comm", "environ", "auxv", "limits"],
  ...["stat", "statm", "status", "io", "wchan", "schedstat", "oom_score", "oom_score_adj"],
  ...["maps", "smaps", "smaps_rollup", "cgroup", "mountinfo", "mounts"],
]);
const PROCESS_PATH = /^\/proc\/(\d+)(?:\/task\/\d+)?(?:\/(\w+)(?:\/\d+)?)?$/;

/** These describe the machine, and name no process or user. */
const OF_THE_MACHINE = new Set([
  "/proc",
  ...[
    ...["uptime", "loadavg", "version", "vmstat", "filesystems", "cgroups", "tty/drivers"],
    ...["sys/kernel/pid_max", "sys/kernel/osrelease", "sys/kernel/ostype", "sys/fs/file-max"],
    ...["sys/vm/overcommit_memory", "sys/vm/max_map_count", "sys/net/core/somaxconn"],
    "sys/fs/inotify/max_user_watches",
  ].map((name) => `/proc/${name}`),
]);
/** Runtimes size their heaps and thread pools by a container's limits and the memory's layout. */
const RESOURCE_FILE =
  /^\/sys\/(fs\/cgroup\/(.+\/)?(cpu|cpuset|memory)\.[\w.]+|fs\/cgroup\/cgroup\.controllers|kernel\/mm\/transparent_hugepage\/\w+|devices\/system\/node(\/.*)?)$/;

/**
 * Tells whether a resolved path describes the machine or one of the tree's own processes. Landlock
 * cannot grant these, because a process has no folder in /proc until it exists.
 */
export function isVisibleSystemFile(path: string, processes: ProcessTracker): boolean {
  const [, pid, name = ""] = PROCESS_PATH.exec(path) ?? [];
  if (pid) return OF_A_PROCESS.has(name) && processes.has(Number(pid));
  return OF_THE_MACHINE.has(path) || RESOURCE_FILE.test(path);
}

/** Tells whether a path is the folder of a process outside the tree, which listings leave out. */
export function isForeignProcess(path: string, processes: ProcessTracker): boolean {
  const pid = /^\/proc\/(\d+)$/.exec(path)?.[1];
  return pid !== undefined && !processes.has(Number(pid));
}
