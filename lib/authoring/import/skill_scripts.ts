import { posix } from "node:path";
import { runnerFor } from "../../../runners/mod.ts";
import type { Runtimes } from "../../calls/runtimes.ts";
import type { Entry } from "../../catalog/entry.ts";
import { programOf } from "../../catalog/program.ts";
import { Failure } from "../../errors/failure.ts";
import type { Project } from "../../project/project.ts";
import { pythonImports } from "../source/needs/packages.ts";
import { openingComment } from "../source/opening_comment.ts";
import { ANY_SOURCE, readSourceFiles } from "../source/read.ts";
import { listSources, type SkillFolder } from "./skill_folder.ts";

/** A script of a Skill, as an entry that has no name yet, or why it cannot be one. */
export type Script = { file: string } & ({ entry: Entry } | { problem: string });

/** Reads the files of a Skill that are meant to be run, with what they import and need. */
export async function readScripts(
  skill: SkillFolder,
  services: { project: Project; runtimes: Runtimes },
): Promise<Script[]> {
  const scripts: Script[] = [];
  const imported = new Set<string>();
  for (const { file, language } of listSources(skill, services.project.root!)) {
    const draft: Entry = {
      name: "script",
      description: `Runs ${file} of the Skill ${skill.name}.`,
      language,
      call_style: "command",
      source_path: posix.join(skill.folder, file),
      permissions: { read: ["."] },
    };
    try {
      const entry = await readSourceFiles(draft, ANY_SOURCE, services);
      for (const path of Object.keys(entry.files ?? {})) imported.add(path);
      const interpreter = await services.runtimes.interpreterFor(entry);
      const { schema, isLibrary } = await (await runnerFor(language))
        .inspect(programOf(entry), { interpreter, diy: false, defaulted: false });
      const summary = openingComment(entry.source!) ?? schema.description;
      const description = `${
        summary ? `${String(summary).slice(0, 900)}\n` : ""
      }${draft.description}`;
      if (!isLibrary) scripts.push({ file, entry: { ...entry, description } });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      scripts.push({ file, problem: error.message });
    }
  }
  // A module may do some work as it loads, and still be only for other scripts to import.
  return scripts.filter((script) =>
    !("entry" in script) || !imported.has(script.entry.source_path!) ||
    script.entry.source!.startsWith("#!") ||
    skill.instructions.includes(posix.basename(script.file))
  );
}

/** The packages that a Python script probably needs, if it declares none and some are missing. */
export async function guessPackages(
  entry: Entry,
  skill: SkillFolder,
  runtimes: Runtimes,
): Promise<string[]> {
  if (entry.language !== "python" || entry.dependencies) return [];
  // A module of the Skill's own must never be looked for among strangers' packages.
  const own = new Set(skill.files.flatMap((file) => file.replace(/\.py$/, "").split("/")));
  const imports = (await pythonImports(entry, runtimes)).filter(({ module }) => !own.has(module));
  return imports.every(({ installed }) => installed) ? [] : imports.map(({ name }) => name);
}
