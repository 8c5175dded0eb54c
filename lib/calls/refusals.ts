import { basename, dirname, join } from "node:path";
import { isWithin } from "../files/real_path.ts";
import { tryRealPath, tryStat } from "../files/stat.ts";
import { socketPathOf, socketScope } from "../permissions/unix_socket.ts";
import type { Project } from "../project/project.ts";
import { findProgram, programPath } from "../sandbox/programs.ts";
import type { Refusal } from "../sandbox/sandbox.ts";

/** Programs try to write these as they work, and do without them. */
const OPTIONAL_CACHE = /\/(__pycache__|\.\w+_cache|\.cache|pytest-cache-files-\w+)(\/|$)/;
const SQLITE_COMPANION = /-(wal|shm|journal)$/;
/** The C library asks these services for users' names, and then reads /etc/passwd itself. */
const NAME_SERVICE = /\/(nscd|userdb|sss)\//;

export interface Evidence {
  /** What the sandbox refused during the call, oldest first. */
  refused: Refusal[];
  /** What the tool's own error points to. Some runners can only guess it from a message. */
  reported?: Refusal;
  output: string;
  failed: boolean;
}

export interface Cause {
  refusal: Refusal;
  /** Nothing in the tool's output points to it, so the failure may have another cause. */
  isUnconfirmed?: boolean;
}

/**
 * Picks the refusal that explains an outcome. A program is refused much that it can do without,
 * such as its settings in the home folder, so the sandbox's facts are weighed against its words.
 */
export function findCause(
  { refused, reported, output, failed }: Evidence,
  project: Project,
): Cause | undefined {
  const facts = refused.filter(({ value }) =>
    !OPTIONAL_CACHE.test(value) && !NAME_SERVICE.test(value)
  )
    .map((fact) => asScope(fact, project)).reverse();
  // The proxy knows which host it refused, whereas the tool may have seen only the proxy.
  const host = facts.find(({ permission }) => permission === "net");
  if (reported?.permission === "net") return { refusal: host ?? reported };
  if (reported && (facts.length === 0 || couldBeReal(reported))) {
    const sameFile = facts.find(({ value }) => value === reported.value);
    return { refusal: reported.permission === "read" && sameFile || asScope(reported, project) };
  }
  const named = facts.find((fact) => isNamedIn(output, fact, project));
  // A test runner reports a port that it could not open as one more failed test.
  const port = facts.find(({ permission }) => permission === "listen");
  const refusal = port ?? (failed ? named ?? host : undefined);
  if (refusal) return { refusal };
  const inProject = facts.filter(({ value }) => project.root && isWithin(project.root, value));
  const likely = facts.find(({ permission }) => permission === "run") ?? inProject[0];
  return failed && likely ? { refusal: likely, isUnconfirmed: true } : undefined;
}

/** A phrase that was mistaken for a path leads to no folder. */
function couldBeReal({ permission, value }: Refusal): boolean {
  if (permission === "read") return tryStat(value) !== undefined;
  return permission !== "write" || tryStat(dirname(value)) !== undefined;
}

function isNamedIn(output: string, { value }: Refusal, { root }: Project): boolean {
  const path = socketPathOf(value) ?? value;
  if (/^\/(proc|sys|dev)\//.test(path) || path === root || path === "/") return false;
  const name = root && isWithin(root, path) ? path.slice(root.length + 1) : path;
  return new RegExp(`(?<![\\w.-])${RegExp.escape(name)}(?![\\w-])`).test(output);
}

/** Turns what was refused into the scope that a person would write for it. */
function asScope(refusal: Refusal, { root }: Project): Refusal {
  const { permission, value } = refusal;
  if (permission === "run") {
    const found = findProgram(basename(value), programPath(root));
    const isOnPath = found !== undefined && tryRealPath(found) === tryRealPath(value);
    return isOnPath ? { permission, value: basename(value) } : refusal;
  }
  if (permission !== "read" && permission !== "write") return refusal;
  // Deno asks for access to a socket's file before it asks for the socket.
  if (tryStat(value)?.isSocket) return { permission: "net", value: socketScope(value) };
  // Git needs the whole work tree, and not only the file that it tried first.
  if (permission === "read" && root && isWithin(join(root, ".git"), value)) {
    return { permission, value: root };
  }
  const database = value.replace(SQLITE_COMPANION, "");
  return database !== value && tryStat(database)
    ? { permission: "write", value: database }
    : refusal;
}
