import { basename, resolve } from "node:path";
import { UsageFailure } from "../../errors/failure.ts";
import { isFolder, tryStat } from "../../files/stat.ts";
import { ownCommand } from "../../product/installation.ts";
import type { Project } from "../../project/project.ts";
import { findProgram, programPath } from "../../sandbox/programs.ts";
import type { Endpoint } from "../../upstreams/registry/server.ts";

interface ProgramInput {
  command: string[];
  cwd?: string;
  /** The PATH that the server's own variables set, if they do. */
  path?: string;
  /** The folder against which relative paths are read. */
  base: string;
}

/** Checks a command, and makes its paths absolute, as the server will start in another folder. */
export function programEndpoint(input: ProgramInput, project: Project): Endpoint {
  const cwd = input.cwd === undefined ? undefined : resolve(input.base, input.cwd);
  if (cwd !== undefined && !isFolder(cwd)) throw new UsageFailure(`${cwd} is not a folder.`);
  const base = cwd ?? input.base;
  const [name, ...args] = input.command;
  const path = input.path ?? programPath(project.root);
  const program = /[\\/]/.test(name) ? resolve(base, name) : name;
  if (program === name && basename(name) === name) {
    // Windows has launchers, such as npx.cmd, that are no programs to `findProgram`.
    if (!findProgram(name, path) && Deno.build.os !== "windows") {
      throw new UsageFailure(
        `The program ${JSON.stringify(name)} is not on PATH. Install it, or give its path. ` +
          "Its arguments are separate words.",
      );
    }
  } else if (!tryStat(program)?.isFile) throw new UsageFailure(`${program} is not a file.`);
  return { command: [program, ...args.map((word) => withAbsolutePath(word, base))], path, cwd };
}

/** A plain word such as `run` stays as it is, even if a folder has that name. */
function withAbsolutePath(word: string, base: string): string {
  const [, flag = "", value] = /^(--[\w-]+=)?(.*)$/s.exec(word)!;
  const isPath = /^\.\.?[\\/]/.test(value) || /[.\\/]/.test(value) && tryStat(resolve(base, value));
  return isPath ? flag + resolve(base, value) : word;
}

/** The messages repeat no address or header, since either may hold a credential. */
export function remoteEndpoint(address: string, headers: Record<string, string>): Endpoint {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageFailure("A server's address must start with https:// or http://.");
  }
  if (url.username || url.password) {
    throw new UsageFailure("The address holds a password. Send an Authorization header instead.");
  }
  if (!canSend(headers)) throw new UsageFailure("A header has a character that HTTP forbids.");
  return { url: url.href };
}

function canSend(headers: Record<string, string>): boolean {
  try {
    return Boolean(new Headers(headers));
  } catch {
    return false;
  }
}

/** Whether a command starts toolkiln, as a binary, through a launcher or from this checkout. */
export function startsToolkiln(command: string[]): boolean {
  return command.includes(ownCommand().at(-1)!) ||
    command.some((word) => /^toolkiln(?:\.exe|@.*)?$/.test(basename(word)) && !isFolder(word));
}
