import { basename, extname, join, relative, sep } from "node:path";
import { type Language, languageOf } from "../../../runners/mod.ts";
import { attempt } from "../../errors/failure.ts";
import { isWithin, realPathOf } from "../../files/real_path.ts";
import { isFolder, tryStat } from "../../files/stat.ts";
import { readTextFile } from "../../files/text_file.ts";
import { LIMITS } from "../../product/limits.ts";
import { languageOfShebang } from "../source/language.ts";
import { collectFiles, COPIES, copyFiles, GENERATED, listFiles } from "./copies.ts";

export const INSTRUCTIONS = "SKILL.md";
const DEEPEST = 4;
/** Code in these places shows or tests something, unless the instructions say to run it. */
const ILLUSTRATION = /(^|\/)(assets|templates?|examples?|references?|fixtures)\//;
const TEST = /(^|\/)(tests?\/|test_|conftest\.|__init__\.)|[._](test|spec|d)\.\w+$/;

export interface SkillFolder {
  name: string;
  /** Where its files lie, relative to the project. */
  folder: string;
  /** Its files, relative to `folder`. */
  files: string[];
  instructions: string;
}

/** Finds the Skills at or beneath a path. */
export function findSkills(path: string, depth: number = 0): string[] {
  if (tryStat(join(path, INSTRUCTIONS))?.isFile) return [path];
  if (depth === DEEPEST || !isFolder(path)) return [];
  return [...Deno.readDirSync(path)].map(({ name }) => name)
    .filter((name) => ![".git", COPIES].includes(name) && !GENERATED.test(name)).sort()
    .flatMap((name) => findSkills(join(path, name), depth + 1));
}

/** Lists a Skill's files, and copies them into the project if they lie elsewhere. */
export function takeSkill(path: string, root: string): SkillFolder {
  const origin = realPathOf(path);
  const name = basename(path).toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "") ||
    "skill";
  const instructions = readTextFile(realPathOf(join(origin, INSTRUCTIONS)), LIMITS.sourceBytes)!;
  const files = collectFiles(listFiles(origin));
  if (isWithin(root, origin)) {
    return {
      name,
      folder: relative(root, origin).replaceAll(sep, "/") || ".",
      files,
      instructions,
    };
  }
  const folder = `${COPIES}/${name}`;
  copyFiles(files, origin, join(root, folder));
  return { name, folder, files, instructions };
}

/** Lists the source files that may be meant to be run. */
export function listSources(
  { folder, files, instructions }: SkillFolder,
  root: string,
): { file: string; language: Language }[] {
  return files.flatMap((file) => {
    const isAside = ILLUSTRATION.test(file) || TEST.test(file);
    const isRun = (line: string): boolean =>
      line.includes(file) && /\b(python3?|uv|node|deno|bun|ruby|bash|sh) |\.\//.test(line);
    if (isAside && !instructions.split("\n").some(isRun)) return [];
    const text = !extname(file) &&
      attempt(() => readTextFile(join(root, folder, file), LIMITS.sourceBytes));
    const language = typeof text === "string" ? languageOfShebang(text) : languageOf(file);
    return language ? [{ file, language }] : [];
  });
}
