import { Failure } from "../../lib/errors/failure.ts";
import { ABSOLUTE, findProgram, programFolders } from "../../lib/sandbox/programs.ts";
import { tryRealPath } from "../../lib/files/stat.ts";
import { isWithin } from "../../lib/files/real_path.ts";
import { checksum } from "./cache_file.ts";
import { readLocation, writeLocation } from "./location_cache.ts";
import type { Interpreter, LocateOptions } from "../runner.ts";
import { runScript } from "./run_script.ts";

/** What a language needs of its interpreter, and how to ask one about itself. */
export interface InterpreterRequirement {
  /** The language as messages spell it, such as `Python`. */
  language: string;
  /** Program names, best first. */
  names: string[];
  /** The oldest version that will do: `3.9`. */
  minimum: string;
  /** A sentence that says what to install. */
  remedy: string;
  /**
   * Arguments that make the interpreter print its executable, its version and the paths that it
   * must read, with a NUL after each. Paths that do not exist are dropped.
   */
  probe: string[];
  /** Variables that the probe needs, beyond those of version managers. */
  variables?: string[];
}

const WINDOWS = Deno.build.os === "windows";
const DELIMITER = WINDOWS ? ";" : ":";

// PYENV_DIR and RBENV_DIR are left out, as they would let a project's file pick the version.
const HOME_VARIABLES = /^(HOME|USERPROFILE|(LOCAL)?APPDATA|XDG_(CONFIG|DATA)_HOME|DEVELOPER_DIR)$/;
const VERSION_MANAGER_VARIABLES =
  /^((PYENV|RBENV)_(ROOT|VERSION)|(ASDF|MISE)_(\w+_VERSION|(DATA_|CONFIG_)?DIR))$/;

/** Finds a real interpreter by asking each candidate, which sees through any version manager. */
export async function locate(
  requirement: InterpreterRequirement,
  options: LocateOptions,
): Promise<Interpreter> {
  const project = options.project && tryRealPath(options.project);
  const folders = programFolders(project);
  const candidates = options.chosen
    ? [chosenProgram(options.chosen, requirement)]
    : requirement.names.flatMap((name) =>
      folders.flatMap((folder) => findProgram(name, folder) ?? [])
    );
  const env = probeEnvironment(requirement);
  const key = JSON.stringify([candidates, project, env, requirement.probe, requirement.minimum]);
  const file = options.cache && `${options.cache}/${requirement.names[0]}-${checksum(key)}.json`;
  const known = file && readLocation(file, key);
  if (known) return known;

  const rejected: string[] = [];
  for (const candidate of new Set(candidates)) {
    try {
      const found = await probe(candidate, requirement, { ...env, PATH: folders.join(DELIMITER) });
      const read = found.read.flatMap((path) => tryRealPath(path) ?? [])
        .filter((path) =>
          ![project, env.HOME && tryRealPath(env.HOME)].some((own) => own && isWithin(path, own))
        );
      const interpreter = { ...found, read: [...new Set(read)] };
      const paths = [...candidates, found.path, ...found.read, ...versionFiles(candidate, env)];
      if (file) writeLocation(file, { key, interpreter, paths });
      return interpreter;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      rejected.push(error.message);
    }
  }
  const needs =
    `${requirement.language} tools need ${requirement.language} ${requirement.minimum} or later`;
  const why = rejected.join(" ") || `No ${requirement.names.join(" or ")} is on PATH.`;
  throw new Failure(`${needs}. ${why} ${requirement.remedy}`, { code: "unavailable" });
}

async function probe(
  candidate: string,
  { probe, minimum }: InterpreterRequirement,
  env: Record<string, string>,
): Promise<Interpreter> {
  if (await isAppleStub(candidate)) {
    throw new Failure(`${candidate} is only a stub until \`xcode-select --install\` is run.`);
  }
  const { success, stdout, stderr } = await runScript(candidate, { args: probe, env });
  const [path, version, ...read] = stdout.split("\0").slice(0, -1);
  if (!success || !version || !ABSOLUTE.test(path)) {
    const error = stderr.trim().split("\n", 1)[0].slice(0, 200);
    throw new Failure(`${candidate} did not give its version${error && ` (${error})`}.`);
  }
  if (isOlder(version, minimum)) throw new Failure(`${candidate} is version ${version}.`);
  return { path, version, read: [path, ...read] };
}

function chosenProgram(chosen: string, { language, remedy }: InterpreterRequirement): string {
  const [, folder, name] = chosen.match(WINDOWS ? /^(.*[\\/])?(.*)$/s : /^(.*\/)?(.*)$/s)!;
  // The file itself stays unresolved: a virtual environment is known by where its link lies.
  const where = folder ? tryRealPath(folder) : Deno.env.get("PATH");
  const found = findProgram(name, where ?? "");
  if (found) return found;
  throw new Failure(`The chosen ${language}, ${chosen}, is not a program. ${remedy}`, {
    code: "unavailable",
  });
}

function probeEnvironment({ variables = [] }: InterpreterRequirement): Record<string, string> {
  const passed = Object.entries(Deno.env.toObject()).filter(([name]) =>
    HOME_VARIABLES.test(name) || VERSION_MANAGER_VARIABLES.test(name) || variables.includes(name)
  );
  return Object.fromEntries(passed.sort());
}

/** Where pyenv, rbenv, asdf and mise keep the user's default version. */
function versionFiles(candidate: string, env: Record<string, string>): string[] {
  const root = candidate.match(/^(.*)[\\/]shims[\\/][^\\/]+$/)?.[1];
  if (!root) return [];
  const config = env.MISE_CONFIG_DIR ?? `${env.XDG_CONFIG_HOME ?? `${env.HOME}/.config`}/mise`;
  return [
    `${root}/version`,
    `${root}/versions`,
    `${root}/installs`,
    `${env.HOME}/.tool-versions`,
    `${config}/config.toml`,
  ];
}

/** Without Apple's developer tools, running this file opens a dialog that offers them. */
async function isAppleStub(candidate: string): Promise<boolean> {
  if (Deno.build.os !== "darwin" || candidate !== "/usr/bin/python3") return false;
  const { success, stdout } = await runScript("/usr/bin/xcode-select", { args: ["-p"] });
  return !success || !tryRealPath(stdout.trim());
}

function isOlder(version: string, minimum: string): boolean {
  const parts = version.split(".").map((part) => parseInt(part));
  const gaps = minimum.split(".").map((part, index) => (parts[index] || 0) - Number(part));
  return (gaps.find(Boolean) ?? 0) < 0;
}
