import { posix } from "node:path";
import type { Refusal } from "../../lib/sandbox/sandbox.ts";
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

const DENIED = /^(.+?): (?:line \d+: )?(.*): (?:Permission denied|Operation not permitted)$/;
const QUOTED = /[‘'"`](.+?)[’'"](?=$|[ :])/g;
/** A pattern, as the line may be only a part of a command: `done >"$out"`. */
const REDIRECT = /(?<![<>])(<>|>>|>\|?|<)(?![<>&(])\s*((?:"[^"]*"|'[^']*'|[^\s;|&<>)"'])+)/g;
const WRITES = /\b(creat|touch|remov|mov|mak|overwrit|writ|chang|temporary file)/i;
const WRITERS = /^(tee|touch|mkdir|rm|rmdir|mv|ln|chmod|mktemp|truncate)$/;
/** With no verb in its message, such a program may have been refused either way. */
const READERS_AND_WRITERS = /^(cp|dd|install|rsync|gzip|tar)$/;
const STARTERS = /^(env|xargs|timeout|nice|nohup)$/;

/** What the kernel refused, from the way in which Bash and the standard programs say so. */
export function refusalOf(evidence: Evidence): Refusal | undefined {
  const { stderr, status, cwd } = evidence;
  const match = stderr.split("\n").map((line) => DENIED.exec(line)).findLast(Boolean);
  if (!match) return undefined;
  const [line, speaker, subject] = match;
  if (/^(kill|connect|socket|ulimit)\b|^\/dev\/(tcp|udp)\//.test(subject)) return undefined;
  const program = posix.basename(speaker);
  const quoted = [...subject.matchAll(QUOTED)].at(-1)?.[1];
  const words = quoted === undefined ? "" : subject.replace(QUOTED, "");
  const path = quoted ?? subject.replace(/^(can't read|cannot read:|cannot open|exec:|cd:) /, "");
  const frame = frameNamedIn(line);

  // Bash 3.2 gives status 1 for a program that it may not start.
  const started = status === 126 || evidence.command?.split(" ", 1)[0] === path;
  if (frame ? started : STARTERS.test(program)) {
    const name = path.replace(/: .*bad interpreter$/, "");
    const isPath = cwd && name.includes("/");
    return { permission: "run", value: isPath ? posix.resolve(cwd, name) : name };
  }
  let writes: boolean | undefined = WRITES.test(words) || WRITERS.test(program);
  if (frame) {
    // A compound command's redirection is not part of the command that was noted.
    writes = redirectWrites(evidence.command ?? "", path) ??
      redirectWrites(evidence.listing.lineAt(frame) ?? "", path);
  } else if (!words && READERS_AND_WRITERS.test(program)) writes = undefined;
  if (writes === undefined || (!cwd && !path.startsWith("/"))) return undefined;
  return { permission: writes ? "write" : "read", value: posix.resolve(cwd ?? "/", path) };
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
