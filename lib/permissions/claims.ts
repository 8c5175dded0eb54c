import { join } from "node:path";
import type { Entry } from "../catalog/entry.ts";
import type { Project } from "../project/project.ts";
import { Failure } from "../errors/failure.ts";
import { digestOf } from "../json/digest.ts";
import { isWildcard, netCovers, parseNetScope } from "../network/scopes.ts";
import { isWithin, realPathOf } from "../files/real_path.ts";
import { checkVariable } from "../secrets/names.ts";
import { absolutePath } from "../project/paths.ts";
import type { ProtectedPaths } from "./protected.ts";

/** One thing that a tool asks for, or that the user has allowed. */
export interface Claim {
  /** `source` is reading a file, and what it imports, into the entry. */
  kind: "read" | "write" | "net" | "env" | "run" | "install" | "source" | "unsandboxed";
  /** Paths are absolute and resolved, so a link that is repointed makes a different claim. */
  value: string;
  /** The declared tool through which it is asked for. */
  via?: string;
  /** The user allowed this `source` file by name, and with it whatever it imports. */
  imports?: boolean;
  /** A flag's `*.domain`, which as in Deno also allows a tool to name any host in that domain. */
  hosts?: boolean;
}

/** The value of a standing flag with no list. No entry can declare it. */
export const EVERYTHING = "";

export const ACCESS_KINDS = ["read", "write", "net", "env", "run"] as const;

const CONTROL = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;

export function isPath(program: string): boolean {
  return /[\\/]/.test(program);
}

/** A scope as it is written in an entry or a flag. */
export function claimFor(
  kind: typeof ACCESS_KINDS[number],
  scope: string,
  project: Project,
): Claim {
  const named = `The ${kind} scope ${JSON.stringify(scope)}`;
  if (scope.trim() === "" || CONTROL.test(scope)) {
    throw new Failure(`${named} is empty or holds a control character.`);
  }
  if (kind === "net") parseNetScope(scope);
  const onDisk = kind === "read" || kind === "write" || (kind === "run" && isPath(scope));
  if (!onDisk) return { kind, value: scope };
  if (scope.includes("*")) throw new Failure(`${named} is a pattern. Name a folder or a file.`);
  return { kind, value: realPathOf(absolutePath(scope, project)) };
}

/** The access that an entry declares for its own code. Throws if any can never be granted. */
export function accessClaims(entry: Entry, project: Project, guard: ProtectedPaths): Claim[] {
  const { permissions = {} } = entry;
  const claims: Claim[] = [];
  for (const kind of ACCESS_KINDS) {
    for (const scope of permissions[kind] ?? []) {
      const claim = claimFor(kind, scope, project);
      if (kind === "read" || kind === "write") guard.check(kind, scope, claim.value);
      // A program that may be started may be read.
      if (kind === "run" && isPath(scope)) guard.check(kind, scope, claim.value);
      if (kind === "env") checkVariable(scope);
      claims.push(claim);
    }
  }
  if (permissions.unsandboxed) claims.push({ kind: "unsandboxed", value: "full" });
  return claims;
}

/** What toolkiln must do on an entry's behalf before it can run. */
export function setupClaims(entry: Entry, project: Project): Claim[] {
  const claims = (entry.dependencies ?? []).map((spec): Claim => ({
    kind: "install",
    // The same name in another registry is another package.
    value: `${entry.language === "python" ? "PyPI" : "npm"} ${spec}`,
  }));
  if (entry.source_path && (entry.watch || entry.source === undefined)) {
    claims.push({ kind: "source", value: absolutePath(`./${entry.source_path}`, project) });
  }
  return claims;
}

/** The files whose saves change an entry. */
export function watchedFiles(entry: Entry, project: Project): string[] {
  if (!entry.watch || !entry.source_path || !project.root) return [];
  const paths = [entry.source_path, ...Object.keys(entry.files ?? {})];
  return paths.map((path) => join(project.root!, path));
}

export function covers(granted: Claim, asked: Claim): boolean {
  if (granted.kind !== asked.kind && !(granted.kind === "write" && asked.kind === "read")) {
    return false;
  }
  // Leave to call a tool that has some access is not leave to have that access.
  if (granted.via !== undefined && granted.via !== asked.via) return false;
  if (granted.value === EVERYTHING || granted.value === asked.value) return true;
  switch (asked.kind) {
    case "read":
    case "write":
    case "source":
      return isWithin(granted.value, asked.value);
    case "net":
      // A wildcard reaches public addresses only, and a host that is named reaches any.
      return netCovers(granted.value, asked.value) &&
        (granted.hosts || isWildcard(asked.value) || !isWildcard(granted.value));
    case "env":
      return granted.value.endsWith("*") && asked.value.startsWith(granted.value.slice(0, -1));
    default:
      return false;
  }
}

export function uncovered(asked: Claim[], granted: Claim[]): Claim[] {
  return asked.filter((claim) => !granted.some((other) => covers(other, claim)));
}

/** Different code could give a secret away, or do anything at all. */
export function bindsCode(claims: Claim[]): boolean {
  return claims.some(({ kind }) => kind === "env" || kind === "unsandboxed");
}

export function codeDigest(entry: Entry): string {
  const { language, source, files, entry_point, call_style, dependencies, pinned } = entry;
  return digestOf({
    language,
    source,
    files,
    entry_point: entry_point ?? "main",
    script: call_style === "script",
    dependencies,
    pinned,
  });
}
