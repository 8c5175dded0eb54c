import { isAbsolute, join, relative, resolve } from "node:path";
import type { Project } from "./project.ts";
import { Failure } from "../errors/failure.ts";
import { isWithin } from "../files/real_path.ts";

const HOME = /^~(?=$|[\\/])/;

/** The absolute path that a scope names, with its symlinks still in it. */
export function absolutePath(scope: string, project: Project): string {
  if (HOME.test(scope)) return resolve(join(project.home, scope.slice(1)));
  if (isAbsolute(scope)) return resolve(scope);
  if (project.root) return resolve(project.root, scope);
  throw new Failure(
    `The path ${JSON.stringify(scope)} is relative, but this is the personal catalog, which has ` +
      `no project folder. Use the tool in a project, or give a path that is absolute or starts with ~.`,
  );
}

/** The shortest way to write an absolute path as a scope. */
export function scopeFor(path: string, project: Project): string {
  if (project.root && isWithin(project.root, path)) return relative(project.root, path) || ".";
  return path;
}

export function reachesHome(scope: string): boolean {
  return HOME.test(scope);
}
