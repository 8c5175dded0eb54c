import { dirname, extname } from "node:path";
import type { Access } from "../workers/spec.ts";
import type { Entry } from "../catalog/entry.ts";
import type { Project } from "../project/project.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import { looksLikeProgram } from "../sandbox/program_files.ts";
import { findProgram, programPath } from "../sandbox/programs.ts";
import { tryStat } from "../files/stat.ts";
import { type Claim, isPath } from "./claims.ts";
import { absolutePath, reachesHome } from "../project/paths.ts";

export interface Grant {
  entry: Entry;
  /** The entry's own claims, all of them allowed. */
  claims: Claim[];
  project: Project;
  variable(name: string): string | undefined;
}

/** Creates the write scopes that do not exist: a file if the name has an extension, else a folder. */
export function createWriteScopes({ entry, claims }: Grant): void {
  const paths = claims.filter(({ kind }) => kind === "write").map(({ value }) => value);
  paths.forEach((path, index) => {
    if (identityOf(path)) return;
    const scope = entry.permissions!.write![index];
    const isFile = extname(path) !== "" && !/[\\/]$/.test(scope);
    try {
      Deno.mkdirSync(isFile ? dirname(path) : path, { recursive: true });
      if (isFile) Deno.writeTextFileSync(path, "", { append: true });
    } catch (error) {
      throw new Failure(`The write scope "${scope}" cannot be created: ${messageOf(error)}`);
    }
  });
}

/** The paths that an entry's scopes name, with their symlinks still in them. */
export function scopePaths({ permissions = {} }: Entry, project: Project): string[] {
  const scopes = [...permissions.read ?? [], ...permissions.write ?? []];
  return scopes.map((scope) => absolutePath(scope, project));
}

/**
 * Which file a path leads to, or "" for none. The kernel grants the file and not its name, so one
 * that an editor has replaced needs a new worker.
 */
export function identityOf(path: string): string {
  const info = tryStat(path);
  return info ? `${info.dev}:${info.ino}` : "";
}

export function accessOf({ entry, claims, project, variable }: Grant): Access {
  const values = (kind: Claim["kind"]): string[] =>
    claims.filter((claim) => claim.kind === kind).map(({ value }) => value);
  const { read = [], write = [], unsandboxed = false } = entry.permissions ?? {};
  const env = values("env").map((name) => [name, variable(name)]);
  return {
    read: values("read").filter(identityOf),
    write: values("write"),
    net: values("net"),
    run: values("run").map((name) => programOf(name, project)),
    env: Object.fromEntries(env.filter(([, value]) => value !== undefined)),
    home: unsandboxed || [...read, ...write].some(reachesHome) ? project.home : undefined,
    unsandboxed,
  };
}

function programOf(name: string, project: Project): string {
  const found = isPath(name) ? name : findProgram(name, programPath(project.root));
  if (!found || !tryStat(found)?.isFile) {
    throw new Failure(
      `The program "${name}" in "run" was not found. Install it, or give its path.`,
    );
  }
  // A program that may be started may be read, so "run" must not stand in for "read".
  if (looksLikeProgram(found)) return found;
  throw new Failure(
    `${found} in "run" is not a program. Start a script with a #! line, or put the file in "read".`,
  );
}
