import type { Redirect } from "unbash";
import type { Refusal } from "../../../lib/sandbox/sandbox.ts";
import {
  fileRefusal,
  findLastDenial,
  refusalOfDenial,
  runRefusal,
} from "../../diagnostics/denied_access.ts";
import { outlineScript } from "../inspect/outline.ts";
import { frameNamedIn, type Listing } from "./traceback.ts";

export interface Evidence {
  /** The last lines of standard error. */
  stderr: string;
  status: number;
  /** Where the failing command ran, and its text, if they were noted. */
  cwd?: string;
  command?: string;
  listing: Listing;
}

/** What `set -u` and `${NAME:?}` say, of a name that looks like an environment variable's. */
const UNSET = /: line \d+: (?!ARG_)([A-Z][A-Z0-9_]*): (.*)$/;

/** Tells what the sandbox refused, from the error messages of Bash and the standard programs. */
export function findRefusal(evidence: Evidence): Refusal | undefined {
  const { stderr, status, cwd, command = "", listing } = evidence;
  const variable = unsetVariable(evidence);
  if (variable) return { permission: "env", value: variable };
  const denial = findLastDenial(stderr);
  if (!denial) return undefined;
  const frame = frameNamedIn(denial.line);
  if (!frame) return refusalOfDenial(denial, cwd);

  const { path } = denial;
  // Bash 3.2 gives status 1 for a program that it may not start.
  if (status === 126 || command.split(" ", 1)[0] === path) return runRefusal(path, cwd);
  // A compound command's redirection is not part of the command that was noted.
  const writes = opensForWriting(outlineScript(command).redirects, path) ??
    opensForWriting(listing.redirectsAt(frame), path);
  if (writes !== undefined) return fileRefusal(writes, path, cwd);
  return /^(source|\.) /.test(command) ? fileRefusal(false, path, cwd) : undefined;
}

function unsetVariable({ stderr, listing }: Evidence): string | undefined {
  const last = stderr.split("\n").at(-1)!;
  const [, name, said] = UNSET.exec(last) ?? [];
  const frame = name && frameNamedIn(last);
  if (!frame) return undefined;
  const demanded = new RegExp(`\\{${name}:?\\?`).test(listing.lineAt(frame) ?? "");
  return demanded || said === "unbound variable" ? name : undefined;
}

/** Bash names the file that it could not open, but not what for. The redirections may tell. */
function opensForWriting(redirects: Redirect[], path: string): boolean | undefined {
  const ofFiles = redirects.filter(({ operator }) => !operator.endsWith("&"));
  const named = ofFiles.filter(({ target }) => target?.value === path);
  const computed = ofFiles.filter(({ target }) => /[$`~]/.test(target?.text ?? ""));
  const ways = new Set((named.length ? named : computed).map(({ operator }) => operator !== "<"));
  return ways.size === 1 ? ways.has(true) : undefined;
}
