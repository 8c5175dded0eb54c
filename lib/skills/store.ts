import { join } from "node:path";
import { writeAtomic } from "../files/atomic_write.ts";
import { isFolder } from "../files/stat.ts";
import type { Project } from "../project/project.ts";

/** A Skill as it was when the user imported it. No tool can change this copy. */
export interface Skill {
  name: string;
  /** Where its files lie, relative to the project. */
  folder: string;
  /** SKILL.md and its other Markdown files, by their paths in `folder`. */
  documents: Record<string, string>;
  /** The name of the tool that stands for each script. */
  tools: Record<string, string>;
}

function folderOf(project: Project): string {
  return join(project.projectState, "skills");
}

export function hasSkills(project: Project): boolean {
  return isFolder(folderOf(project));
}

export function readSkills(project: Project): Skill[] {
  if (!hasSkills(project)) return [];
  return [...Deno.readDirSync(folderOf(project))].map(({ name }) => name)
    .filter((name) => name.endsWith(".json")).sort()
    .map((name) => JSON.parse(Deno.readTextFileSync(join(folderOf(project), name))));
}

export function writeSkill(skill: Skill, project: Project): Promise<void> {
  return writeAtomic(join(folderOf(project), `${skill.name}.json`), JSON.stringify(skill));
}
