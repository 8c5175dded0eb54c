import { Failure } from "../../lib/errors/failure.ts";
import { ABSOLUTE, findProgram, programFolders } from "../../lib/sandbox/programs.ts";
import { tryRealPath } from "../../lib/files/stat.ts";
import { isWithin } from "../../lib/files/real_path.ts";
import { checksum } from "./cache_file.ts";
import { recall, remember } from "./location_cache.ts";
import type { Interpreter, Search } from "../runner.ts";
import { runScript } from "./run_script.ts";

/** What one language looks for. */
export interface Wanted {
  /** As people spell it: `Python`. */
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
const PASSED = /^(HOME|USERPROFILE|(LOCAL)?APPDATA|XDG_(CONFIG|DATA)_HOME|DEVELOPER_DIR)$/;
const MANAGERS = /^((PYENV|RBENV)_(ROOT|VERSION)|(ASDF|MISE)_(\w+_VERSION|(DATA_|CONFIG_)?DIR))$/;

/** Finds a real interpreter by asking each candidate, which sees through any version manager. */
export async function locate(wanted: Wanted, search: Search): Promise<Interpreter> {
  const project = search.project && tryRealPath(search.project);
  const folders = programFolders(project);
  const candidates = search.chosen
    ? [chosenProgram(search.chosen, wanted)]
    : wanted.names.flatMap((name) => folders.flatMap((folder) => findProgram(name, folder) ?? []));
  const env = probeEnvironment(wanted);
  const question = JSON.stringify([candidates, project, env, wanted.probe, wanted.minimum]);
  const file = search.cache && `${search.cache}/${wanted.names[0]}-${checksum(question)}.json`;
  const known = file && recall(file, question);
  if (known) return known;

  const rejected: string[] = [];
  for (const candidate of new Set(candidates)) {
    try {
      const found = await probe(candidate, wanted, { ...env, PATH: folders.join(DELIMITER) });
      const read = found.read.flatMap((path) => tryRealPath(path) ?? [])
        .filter((path) =>
          ![project, env.HOME && tryRealPath(env.HOME)].some((own) => own && isWithin(path, own))
        );
      const interpreter = { ...found, read: [...new Set(read)] };
      const paths = [...candidates, found.path, ...found.read, ...versionFiles(candidate, env)];
      if (file) remember(file, { question, interpreter, paths });
      return interpreter;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      rejected.push(error.message);
    }
  }
  const needs = `${wanted.language} tools need ${wanted.language} ${wanted.minimum} or later`;
  const why = rejected.join(" ") || `No ${wanted.names.join(" or ")} is on PATH.`;
  throw new Failure(`${needs}. ${why} ${wanted.remedy}`);
}

async function probe(
  candidate: string,
  { probe, minimum }: Wanted,
  env: Record<string, string>,
): Promise<Interpreter> {
  if (await isAppleStub(candidate)) {
    throw new Failure(`${candidate} is only a stub until \`xcode-select --install\` is run.`);
  }
  const { success, stdout, stderr } = await runScript(candidate, { args: probe, env });
  const [path, version, ...read] = stdout.split("\0").slice(0, -1);
  if (!success || !version || !ABSOLUTE.test(path)) {
    const said = stderr.trim().split("\n", 1)[0].slice(0, 200);
    throw new Failure(`${candidate} did not give its version${said && ` (${said})`}.`);
  }
  if (isOlder(version, minimum)) throw new Failure(`${candidate} is version ${version}.`);
  return { path, version, read: [path, ...read] };
}

function chosenProgram(chosen: string, { language, remedy }: Wanted): string {
  const [, folder, name] = chosen.match(WINDOWS ? /^(.*[\\/])?(.*)$/s : /^(.*\/)?(.*)$/s)!;
  // The file itself stays unresolved: a virtual environment is known by where its link lies.
  const where = folder ? tryRealPath(folder) : Deno.env.get("PATH");
  const found = findProgram(name, where ?? "");
  if (found) return found;
  throw new Failure(`The chosen ${language}, ${chosen}, is not a program. ${remedy}`);
}

function probeEnvironment({ variables = [] }: Wanted): Record<string, string> {
  const passed = Object.entries(Deno.env.toObject()).filter(([name]) =>
    PASSED.test(name) || MANAGERS.test(name) || variables.includes(name)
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
