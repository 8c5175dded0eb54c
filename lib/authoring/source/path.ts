import { isAbsolute, join, posix, relative, sep } from "node:path";
import { extensionsOf, type Language, languageOf } from "../../../runners/mod.ts";
import { Failure } from "../../errors/failure.ts";
import { LIMITS } from "../../product/limits.ts";
import { stripBom } from "../../text/normalize.ts";
import { isWithin, realPathOf } from "../../files/real_path.ts";
import type { Project } from "../../project/project.ts";
import { isProjectPath } from "../../catalog/field_types.ts";
import { readTextFile } from "../../files/text_file.ts";

const SYSTEM =
  /^\/(private\/)?(etc|proc|sys|dev|boot|s?bin|usr\/s?bin|System)\/|^[a-z]:\\Windows\\/i;
const PRIVATE = /(^|[\\/])\.(git|ssh|aws|gnupg)[\\/]/i;

/** Returns the path relative to the project. Its checks reveal nothing about the file itself. */
export function checkSourcePath(
  project: Pick<Project, "root">,
  path: string,
  language: Language,
): string {
  const found = inProject(project, path);
  // A file with no extension must have a `#!` line, which is checked when it is read.
  const isBare = !posix.basename(found).includes(".");
  if (languageOf(found) !== language && !isBare) {
    throw new Failure(
      `The source_path ${JSON.stringify(path)} is not a ${language} file, whose name ends in ` +
        `${extensionsOf(language).join(" or ")}. Name one that is, or set "language".`,
    );
  }
  refuseSystemFolder(join(project.root!, found));
  return found;
}

/** Links are refused before and after the read, so that one swapped in meanwhile is noticed. */
export function readSource(path: string): string | undefined {
  const refuseLinks = (): void => {
    if (realPathOf(path).toLowerCase().normalize() === path.toLowerCase().normalize()) return;
    throw new Failure(
      `${path} is a symlink, or lies beneath one. Name the real file in the project.`,
    );
  };
  refuseSystemFolder(path);
  refuseLinks();
  const text = readTextFile(path, LIMITS.sourceBytes);
  refuseLinks();
  return text && stripBom(text);
}

function inProject({ root }: Pick<Project, "root">, path: string): string {
  if (!root) {
    throw new Failure(
      'A "source_path" names a file in the project, and this catalog is the personal one. ' +
        'Send the code as "source", or start toolkiln with --project-dir.',
    );
  }
  const steps = (isAbsolute(path) ? relativeToRoot(root, path) : path).split(sep).join("/");
  const found = posix.normalize(steps);
  if (steps.split("/").includes("..") || !isProjectPath(found)) {
    throw new Failure(
      `The source_path ${JSON.stringify(path)} must name a file inside the project ${root}, ` +
        'without "..". Copy the file there, or send its code as "source".',
    );
  }
  return found;
}

/** The path may reach the project through a symlink, such as `/tmp` on a Mac, but none within it. */
function relativeToRoot(root: string, path: string): string {
  if (isWithin(root, path)) return relative(root, path);
  const steps = path.split(sep);
  for (let length = 2; length < Math.min(steps.length, 64); length++) {
    if (realPathOf(steps.slice(0, length).join(sep)) === root) return steps.slice(length).join(sep);
  }
  return "..";
}

function refuseSystemFolder(path: string): void {
  if (!SYSTEM.test(path) && !PRIVATE.test(path)) return;
  throw new Failure(`${path} is in a system or private folder. Keep tools' source elsewhere.`);
}
