import type { Refusal } from "../../lib/sandbox/sandbox.ts";
import {
  fileRefusal,
  lastComplaint,
  refusalOfProgram,
  runRefusal,
} from "../diagnostics/denied_access.ts";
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

/** A pattern, as the line may be only a part of a command: `done >"$out"`. */
const REDIRECT = /(?<![<>])(<>|>>|>\|?|<)(?![<>&(])\s*((?:"[^"]*"|'[^']*'|[^\s;|&<>)"'])+)/g;
/** What `set -u` and `${NAME:?}` say, of a name that looks like an environment variable's. */
const UNSET = /: line \d+: (?!ARG_)([A-Z][A-Z0-9_]*): (.*)$/;

/** What the sandbox withheld, from the way in which Bash and the standard programs say so. */
export function refusalOf(evidence: Evidence): Refusal | undefined {
  const { stderr, status, cwd, command = "", listing } = evidence;
  const variable = unsetVariable(evidence);
  if (variable) return { permission: "env", value: variable };
  const complaint = lastComplaint(stderr);
  if (!complaint) return undefined;
  const frame = frameNamedIn(complaint.line);
  if (!frame) return refusalOfProgram(complaint, cwd);

  const { path } = complaint;
  // Bash 3.2 gives status 1 for a program that it may not start.
  if (status === 126 || command.split(" ", 1)[0] === path) return runRefusal(path, cwd);
  // A compound command's redirection is not part of the command that was noted.
  const writes = redirectWrites(command, path) ?? redirectWrites(listing.lineAt(frame) ?? "", path);
  return writes === undefined ? undefined : fileRefusal(writes, path, cwd);
}

function unsetVariable({ stderr, listing }: Evidence): string | undefined {
  const last = stderr.split("\n").at(-1)!;
  const [, name, said] = UNSET.exec(last) ?? [];
  const frame = name && frameNamedIn(last);
  if (!frame) return undefined;
  const demanded = new RegExp(`\\{${name}:?\\?`).test(listing.lineAt(frame) ?? "");
  return demanded || said === "unbound variable" ? name : undefined;
}

/** Bash names the file that it could not open, but not what for. */
function redirectWrites(code: string, path: string): boolean | undefined {
  const files = [...code.matchAll(REDIRECT)].map(([, operator, target]) => ({ operator, target }));
  const named = files.filter(({ target }) => target.replace(/["']/g, "") === path);
  const computed = files.filter(({ target }) => /[$`~]/.test(target));
  const ways = new Set((named.length ? named : computed).map(({ operator }) => operator !== "<"));
  if (ways.size === 1) return ways.has(true);
  return ways.size === 0 && /^\s*(source|\.) /.test(code) ? false : undefined;
}
