import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Project } from "../../project/project.ts";
import { UsageFailure } from "../../errors/failure.ts";
import { ownCommand } from "../../product/installation.ts";
import { tryStat } from "../../files/stat.ts";
import { isWithin, realPathOf } from "../../files/real_path.ts";
import type { Client } from "./clients.ts";

/** A client's file, and how the server is started from it. */
export interface Target {
  file: string;
  /** The mode of the file, if it is new. */
  mode: number;
  command: string[];
  /** Flags that the server needs whatever the user chose. */
  flags: string[];
  env: Record<string, string>;
}

type Env = (name: string) => string | undefined;

const readEnv: Env = (name) => Deno.env.get(name);

export function userTarget(client: Client, project: Project): Target {
  const { home, state } = project;
  const places = { home, settings: settingsFolder(Deno.build.os, home, readEnv), env: readEnv };
  const env: Record<string, string> = {};
  if (client.desktop) env.PATH = lastingPath(project);
  // Clients do not pass these on, and the server would then look for approvals in another folder.
  if (readEnv("TOOLKILN_HOME") || readEnv("XDG_STATE_HOME")) env.TOOLKILN_HOME = state;
  const file = resolve(...client.userFile(places));
  return { file, mode: 0o600, command: ownCommand(), flags: [], env };
}

/** The project's file is shared by a team, so it gets no path of this machine. */
export function sharedTarget(client: Client, { root }: Project): Target {
  if (!client.projectFile) {
    throw new UsageFailure(
      `${client.title} reads no file in a project. Leave out --scope, and pass --project-dir.`,
    );
  }
  if (!root) throw new UsageFailure("--scope project needs a project. Pass --project-dir.");
  const flags = client.projectVariable ? [`--project-dir=${client.projectVariable}`] : [];
  return {
    file: join(root, client.projectFile),
    mode: 0o644,
    command: ["toolkiln"],
    flags,
    env: {},
  };
}

export function settingsFolder(os: string, home: string, env: Env): string {
  if (os === "darwin") return join(home, "Library", "Application Support");
  const named = env(os === "windows" ? "APPDATA" : "XDG_CONFIG_HOME");
  return named || join(home, os === "windows" ? "AppData/Roaming" : ".config");
}

/**
 * A desktop client's server needs a PATH to find interpreters and programs. This is the user's
 * own, without the folders that belong to one project or one shell,
 * or that npx or Deno added.
 */
function lastingPath({ root }: Project): string {
  const repository = root && tryStat(join(root, ".git")) ? root : undefined;
  const passing = [repository, readEnv("VIRTUAL_ENV")].flatMap((top) => top ? realPathOf(top) : []);
  const folders = (readEnv("PATH") ?? "").split(delimiter).filter((folder) =>
    isAbsolute(folder) && tryStat(folder) && !/node_modules|node_compat_bin/.test(folder) &&
    !passing.some((top) => isWithin(top, realPathOf(folder)))
  );
  return [...new Set(folders)].join(delimiter);
}
