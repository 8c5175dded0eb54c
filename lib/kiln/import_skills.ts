import { join, posix } from "node:path";
import { INSTRUCTIONS, type SkillFolder, takeSkill } from "../authoring/import/skill_folder.ts";
import { guessPackages, readScripts } from "../authoring/import/skill_scripts.ts";
import type { Entry } from "../catalog/entry.ts";
import { attempt, Failure } from "../errors/failure.ts";
import { readTextFile } from "../files/text_file.ts";
import type { Permissions } from "../permissions/kinds.ts";
import { LIMITS } from "../product/limits.ts";
import { readSkills, writeSkill } from "../skills/store.ts";
import { toUnixText } from "../text/normalize.ts";
import { type ChangeServices, changeTool } from "./change.ts";
import { removeTool } from "./remove.ts";

export interface SkillsReport {
  skills: string[];
  imported: {
    name: string;
    from: string;
    /** Packages that only its imports suggest. They are declared unless `withheld`. */
    guessed?: string[];
    withheld?: true;
  }[];
  skipped: { from: string; reason: string }[];
  /** The tools of scripts that a Skill no longer has. */
  removed: string[];
}

/** A script is given paths to read and write, as it is in a shell. The project's secrets stay hidden. */
const USUAL_PERMISSIONS: Permissions = { read: ["."], write: ["."] };
const LONGEST_NAME = 48;

interface Import {
  /** Each kind that is given replaces the usual scopes of that kind. */
  permissions: Permissions;
  reservedNames: string[];
  report: SkillsReport;
}

/** Makes a tool of each script of these Skills, and keeps their instructions. It asks nothing. */
export async function importSkills(
  folders: string[],
  options: Omit<Import, "report">,
  services: ChangeServices,
): Promise<SkillsReport> {
  services.inventory.requireWritable();
  const { root } = services.inventory.settings.project;
  if (!root) throw new Failure("A Skill is imported into a project. Pass --project-dir.");
  const report: SkillsReport = { skills: [], imported: [], skipped: [], removed: [] };
  const taken = new Set<string>();
  for (const from of folders) {
    const skill = taken.has(posix.basename(from))
      ? new Failure("Another Skill of this import has the same name.")
      : attempt(() => takeSkill(from, root));
    taken.add(posix.basename(from));
    if (skill instanceof Failure) report.skipped.push({ from, reason: skill.message });
    else await importSkill(skill, { ...options, report }, services);
  }
  return report;
}

async function importSkill(
  skill: SkillFolder,
  job: Import,
  services: ChangeServices,
): Promise<void> {
  const { inventory, runtimes } = services;
  const { project } = inventory.settings;
  const { name, folder } = skill;
  const before = readSkills(project).find((one) => one.name === name)?.tools ?? {};
  const toolOf = (file: string): string | undefined =>
    inventory.snapshot().contents.entries.values().find(({ entry }) =>
      entry?.source_path === posix.join(folder, file) && entry.call_style === "command"
    )?.name;
  const tools: Record<string, string> = {};
  const scripts = await readScripts(skill, { project, runtimes });
  for (const script of scripts) {
    const from = `${name}/${script.file}`;
    try {
      if ("problem" in script) throw new Failure(script.problem);
      const tool = toolOf(script.file) ?? freeName(name, script.file, job, services);
      const guess = await saveScript({ ...script.entry, name: tool }, { ...job, skill }, services);
      job.report.imported.push({ name: tool, from, ...guess });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      job.report.skipped.push({ from, reason: error.message });
    }
    // A script that is broken now keeps the tool that it had.
    const tool = toolOf(script.file);
    if (tool) tools[script.file] = tool;
  }
  for (const [file, tool] of Object.entries(before)) {
    if (Object.hasOwn(tools, file) || toolOf(file) !== tool) continue;
    await removeTool(tool, services);
    job.report.removed.push(tool);
  }
  await writeSkill(
    { name, folder, tools, documents: readDocuments(skill, project.root!) },
    project,
  );
  job.report.skills.push(name);
}

async function saveScript(
  script: Entry,
  { permissions, skill }: Import & { skill: SkillFolder },
  services: ChangeServices,
): Promise<Pick<SkillsReport["imported"][number], "guessed" | "withheld">> {
  const { inventory, runtimes } = services;
  const { name } = script;
  const stored = inventory.snapshot().status(name);
  // What the user has set on a tool outlasts an update. An entry that came by Git has no say.
  const old = stored?.trust === "recorded" ? stored.entry : undefined;
  const kept = old?.dependencies ?? [];
  const guessed = (await guessPackages(script, skill, runtimes)).filter((spec) =>
    !kept.includes(spec)
  );
  // With a standing approval of installs, nobody would see a guess before it is installed.
  const withheld = inventory.snapshot().standing.some(({ kind }) => kind === "install");
  const wanted = script.dependencies ?? [...kept, ...withheld ? [] : guessed];
  const entry: Entry = {
    ...old,
    ...script,
    permissions: { ...old?.permissions ?? USUAL_PERMISSIONS, ...permissions },
    dependencies: wanted.length > 0 ? wanted : undefined,
    pinned: String(wanted) === String(kept) ? old?.pinned : undefined,
  };
  const draft = () => ({ entry, trust: "recorded", imported: true } as const);
  await changeTool({ name, action: stored ? "edited" : "added", draft }, {}, services);
  return guessed.length === 0 ? {} : { guessed, ...withheld && { withheld } };
}

function freeName(skill: string, file: string, job: Import, { inventory }: ChangeServices): string {
  const stem = posix.parse(file).name;
  const full = stem.replaceAll("_", "-") === skill ? stem : `${skill}_${stem}`;
  const base = (full.length > LONGEST_NAME - 3 ? stem : full).replace(/\W+/g, "_")
    .slice(0, LONGEST_NAME - 3);
  for (let count = 1;; count++) {
    const name = count === 1 ? base : `${base}_${count}`;
    if (!inventory.snapshot().status(name) && !job.reservedNames.includes(name.toLowerCase())) {
      return name;
    }
  }
}

function readDocuments(skill: SkillFolder, root: string): Record<string, string> {
  const documents = skill.files.filter((file) => file.endsWith(".md")).flatMap((file) => {
    const text = attempt(() => readTextFile(join(root, skill.folder, file), LIMITS.sourceBytes));
    return typeof text === "string" ? [[file, toUnixText(text)]] : [];
  });
  // The skills extension finds front matter only between bare lines of dashes.
  const instructions = toUnixText(skill.instructions).replaceAll("\r", "\n")
    .replace(/^---[ \t]+$/gm, "---");
  return { ...Object.fromEntries(documents), [INSTRUCTIONS]: instructions };
}
