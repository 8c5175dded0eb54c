import { posix } from "node:path";
import { byPath, readLinkAt } from "../../kernel/files.ts";
import { AT_FDCWD, type CallName, O_CREAT, O_TRUNC, O_WRONLY } from "../../kernel/numbers.ts";
import { needsSupervision } from "../../scopes/scoped_files.ts";
import type { CallFamily, Handler, SupervisedTree } from "../family.ts";
import type { Notification } from "../notification.ts";
import { procLinkOf } from "../resolve.ts";
import { reportIfRefused } from "./refused_opens.ts";
import { TERMINAL_PATH, Terminals } from "./terminals.ts";

type Handlers = CallFamily["handlers"];

const SHARED_MEMORY = /^\/dev\/shm\/([^/]+)$/;
const SYSTEM_FILE = /^\/(proc(\/|$)|sys\/)/;
/** The positions of the paths in the calls with which the C library names shared memory. */
const NAMING_CALLS = { link: [0, 1], linkat: [1, 3], unlink: [0], unlinkat: [1] };

/**
 * Puts what programs expect of a machine in front of the handlers for files: their own part of
 * /proc, shared memory and terminals. In a tool with no scopes, every other call goes back to the
 * kernel. That is safe although the path may change, because Landlock judges it there.
 */
export function routeMachineFiles(inner: Handlers, tree: SupervisedTree): CallFamily {
  const hasScopes = needsSupervision(tree.launch);
  const terminals = new Terminals();

  /** A name in /dev/shm stands for a file in the scratch folder, so it is private and bounded. */
  function redirectSharedMemory(call: Notification, index: number): boolean {
    const name = SHARED_MEMORY.exec(call.path(index))?.[1];
    if (name) call.redirect(index, `${tree.launch.scratch}/.shm-${name}`);
    return name !== undefined;
  }

  const routeOpen = (name: CallName, index: number): Handler => (call) => {
    if (!hasScopes && !canRead(call, index)) return call.continue();
    const path = call.path(index);
    const flags = name === "creat" ? O_WRONLY | O_CREAT | O_TRUNC : call.int(index + 1);
    if (TERMINAL_PATH.test(path)) return terminals.open(call, path, flags);
    if (redirectSharedMemory(call, index) || hasScopes) return inner[name]!(call);
    const whole = absolutePath(call, path, index > 0 ? call.int(0) : AT_FDCWD);
    if (SYSTEM_FILE.test(whole) && !tree.files.isGranted(whole)) return inner[name]!(call);
    reportIfRefused(whole, flags, tree.files);
    call.continue();
  };

  const routeNaming = (name: CallName, indexes: number[]): Handler => (call) => {
    const isShared = indexes.filter((at) => canRead(call, at) && redirectSharedMemory(call, at));
    return hasScopes || isShared.length > 0 ? inner[name]!(call) : call.continue();
  };

  const naming = Object.entries(NAMING_CALLS)
    .map(([name, indexes]) => [name, routeNaming(name as CallName, indexes)]);
  return {
    handlers: {
      ...Object.fromEntries(naming),
      open: routeOpen("open", 0),
      openat: routeOpen("openat", 1),
      creat: routeOpen("creat", 0),
    },
    close: () => terminals.close(),
  };
}

/** Yama may keep the server from reading a tool's memory, which a tool with no scopes survives. */
function canRead(call: Notification, index: number): boolean {
  try {
    call.path(index);
    return true;
  } catch {
    return false;
  }
}

/** This follows no symlink, so nothing may be allowed on the strength of it. */
function absolutePath(call: Notification, path: string, from: number): string {
  if (path.startsWith("/")) return path;
  return posix.resolve("/", readLinkAt(byPath(procLinkOf(call, from))) ?? "", path);
}
