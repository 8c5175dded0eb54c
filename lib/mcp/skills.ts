import type { Resource, TextResourceContents } from "@modelcontextprotocol/server";
import {
  type Skill as SkillEntry,
  skillEntry,
  SkillsExtension,
} from "@modelcontextprotocol/server/ext/skills";
import type { Project } from "../project/project.ts";
import { readSkills, type Skill } from "../skills/store.ts";

const mimeType = "text/markdown";

/** Serves the imported Skills as they are at each request. */
export function skillsExtension(project: Project): SkillsExtension {
  const entries = async (): Promise<SkillEntry[]> =>
    (await Promise.all(readSkills(project).map(entryOf))).filter((entry) => entry !== undefined);
  return new SkillsExtension({
    source: {
      list: async () => ({ skills: await entries() }),
      get: async (uri) => (await entries()).find((entry) => entry.uri === uri),
      read: (uri) => Promise.resolve(readSkillFile(uri, project)),
    },
  });
}

export function listSkillResources(project: Project): Promise<Resource[]> {
  return Promise.all(
    readSkills(project).map(async (skill) => ({
      uri: `skill://${skill.name}/SKILL.md`,
      name: skill.name,
      description: (await entryOf(skill))?.frontmatter.description,
      mimeType,
    })),
  );
}

export function readSkillFile(uri: string, project: Project): TextResourceContents | undefined {
  for (const skill of readSkills(project)) {
    for (const [path, text] of Object.entries(documentsOf(skill))) {
      if (URL.parse(`skill://${skill.name}/${path}`)?.href === URL.parse(uri)?.href) {
        return { uri, text, mimeType };
      }
    }
  }
}

/** The extension takes only a Skill whose front matter is valid. Any other is just a resource. */
function entryOf(skill: Skill): Promise<SkillEntry | undefined> {
  return skillEntry(skill.name, documentsOf(skill)).catch(() => undefined);
}

function documentsOf({ folder, documents, tools }: Skill): Record<string, string> {
  const rows = Object.entries(tools).map(([script, tool]) => `| \`${script}\` | \`${tool}\` |`);
  const note = [
    "## Using this Skill through toolkiln",
    `The Skill's files are in \`${folder}\` in the project.`,
    ...rows.length === 0 ? [] : [
      "Where these instructions say to run a script, call its tool, directly or with call_tool. " +
      "Give its options as arguments. Relative paths start at the project's root.",
      ["| Script | Tool |", "| --- | --- |", ...rows].join("\n"),
    ],
  ];
  const text = [documents["SKILL.md"].trimEnd(), ...note].join("\n\n");
  return { ...documents, "SKILL.md": `${text}\n` };
}
