import { dirname, join, resolve } from "node:path";
import { isWithin } from "../files/real_path.ts";
import { tryRealPath } from "../files/stat.ts";
import { findGitFolders } from "../git/repository.ts";
import { findProgram, programPath } from "../sandbox/programs.ts";

/** These say who commits and what a commit holds. None names a program or holds a secret. */
const CARRIED =
  "^((user|author|committer)\\.(name|email)|core\\.(autocrlf|eol|excludesfile|hookspath))$";
const IDENTITY_VARIABLES = /^(GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|EMAIL)$/;

export interface GitSetup {
  env: Record<string, string>;
  read: string[];
  run: string[];
}

/**
 * What Git needs in order to commit as the user in a tool that may write `dotGit`. The tool cannot
 * read the user's own settings, which may hold tokens, so Git itself is asked for the few that
 * count.
 */
export async function setUpGit(dotGit: string, project?: string): Promise<GitSetup> {
  const workTree = dirname(dotGit);
  const { env: own } = Deno;
  const home = own.get("HOME") ?? "/";
  const settings = new Map([
    ["core.excludesfile", join(own.get("XDG_CONFIG_HOME") || join(home, ".config"), "git/ignore")],
    ...await askGit(workTree, project),
    // The server may run as another user than the project's owner, as root does in a container.
    ["safe.directory", workTree],
    // Git would start these in the background, where they are killed when the call ends.
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
  ]);
  const locate = (key: string, usual = ""): string => {
    const path = resolve(workTree, (settings.get(key) ?? usual).replace(/^~(?=\/)/, () => home));
    if (settings.has(key)) settings.set(key, path);
    return path;
  };
  const ignored = locate("core.excludesfile");
  const hooks = locate("core.hookspath", join(findGitFolders(dotGit).common, "hooks"));
  const variables = [
    ...Object.entries(own.toObject()).filter(([name]) => IDENTITY_VARIABLES.test(name)),
    ["GIT_CONFIG_COUNT", String(settings.size)],
    ...[...settings].flatMap(([key, value], n) => [
      [`GIT_CONFIG_KEY_${n}`, key],
      [`GIT_CONFIG_VALUE_${n}`, value],
    ]),
  ];
  // A tool or a clone can put a symlink in the work tree, which must not lead a grant out of it.
  const existing = (path: string): string[] => {
    const real = tryRealPath(path);
    const isUsersOwn = !isWithin(workTree, path) || isWithin(dotGit, path);
    return real !== undefined && (isUsersOwn || real === path) ? [real] : [];
  };
  // The user's hooks run as they always do, but inside the sandbox.
  return { env: Object.fromEntries(variables), read: existing(ignored), run: existing(hooks) };
}

async function askGit(workTree: string, project?: string): Promise<[string, string][]> {
  const git = findProgram("git", programPath(project));
  if (!git) return [];
  const args = ["-C", workTree, "config", "-z", "--get-regexp", CARRIED];
  const { stdout } = await new Deno.Command(git, { args, stdin: "null" }).output();
  return new TextDecoder().decode(stdout).split("\0").slice(0, -1).map((record) => {
    const [key, ...value] = record.split("\n");
    return [key, value.join("\n") || "true"];
  });
}
