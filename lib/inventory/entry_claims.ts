import { join } from "node:path";
import type { Entry } from "../catalog/entry.ts";
import type { Claim } from "../permissions/claims.ts";
import { absolutePath } from "../project/paths.ts";
import type { Project } from "../project/project.ts";

/** The claims that follow from `dependencies`. */
export function installClaims({ dependencies = [], language }: Entry): Claim[] {
  // The same name in another registry is another package.
  const registry = language === "python" ? "PyPI" : "npm";
  return dependencies.map((spec) => ({ kind: "install", value: `${registry} ${spec}` }));
}

/** The claim to read `source_path`, for as long as the entry needs that file. */
export function sourceClaims({ source_path, source, watch }: Entry, project: Project): Claim[] {
  if (!source_path || !(watch || source === undefined)) return [];
  return [{ kind: "source", value: absolutePath(`./${source_path}`, project) }];
}

/** The files whose saves change an entry, with the main file first. */
export function watchedFiles(entry: Entry, { root }: Project): string[] {
  if (!entry.watch || !entry.source_path || !root) return [];
  return [entry.source_path, ...Object.keys(entry.files ?? {})].map((path) => join(root, path));
}
