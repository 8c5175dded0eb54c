import { posix } from "node:path";
import type { Refusal } from "../../lib/sandbox/sandbox.ts";

/** A line such as `cat: notes.txt: Permission denied`. */
export interface Complaint {
  line: string;
  program: string;
  path: string;
  /** What the program says that it was doing, if it quoted the path. */
  words: string;
}

const DENIED = /^(.+?): (?:line \d+: )?(.*): (?:Permission denied|Operation not permitted)$/;
const QUOTED = /[‘'"`](.+?)[’'"](?=$|[ :])/g;
const NOT_A_FILE = /^(kill|connect|socket|ulimit)\b|^\/dev\/(tcp|udp)\//;
/** Some programs put a phrase where others put the path. */
const PHRASE = /^(\w+: )?(cannot|can't|could not|failed|unable|error) /i;
const WRITES = /\b(creat|touch|remov|mov|mak|overwrit|writ|chang|temporary file)/i;
const WRITERS = /^(tee|touch|mkdir|rm|rmdir|mv|ln|chmod|mktemp|truncate)$/;
/** With no verb in its message, such a program may have been refused either way. */
const EITHER_WAY = /^(cp|dd|install|rsync|gzip|tar|(ba|da)?sh)$/;
const STARTERS = /^(env|xargs|timeout|nice|nohup)$/;

/** The last line in which a shell or a standard program says that it was refused a file. */
export function lastComplaint(output: string): Complaint | undefined {
  const last = output.split("\n").findLast((line) => /(denied|permitted)$/.test(line));
  const match = last && DENIED.exec(last.slice(-1_000));
  if (!match || NOT_A_FILE.test(match[2])) return undefined;
  const [line, speaker, subject] = match;
  const quoted = [...subject.matchAll(QUOTED)].at(-1)?.[1];
  const words = quoted === undefined ? "" : subject.replace(QUOTED, "");
  const path = quoted ?? subject.replace(/^(can't read|cannot read:|cannot open|exec:|cd:) /, "");
  return { line, program: posix.basename(speaker), path, words };
}

/** What a standard program lacked, if it ran in `cwd`. */
export function refusalOfProgram(complaint: Complaint, cwd?: string): Refusal | undefined {
  const { program, path, words } = complaint;
  if (STARTERS.test(program)) return runRefusal(path, cwd);
  const started = /^\d+: (\S+)$/.exec(path);
  if (started && /^(da)?sh$/.test(program)) return runRefusal(started[1], cwd);
  if (PHRASE.test(path) || (!words && EITHER_WAY.test(program))) return undefined;
  const writes = WRITES.test(words) || WRITERS.test(program);
  return fileRefusal(writes, path, cwd);
}

export function runRefusal(program: string, cwd?: string): Refusal {
  const name = program.replace(/: .*bad interpreter$/, "");
  return { permission: "run", value: cwd && name.includes("/") ? posix.resolve(cwd, name) : name };
}

export function fileRefusal(writes: boolean, path: string, cwd?: string): Refusal | undefined {
  if (!cwd && !path.startsWith("/")) return undefined;
  return { permission: writes ? "write" : "read", value: posix.resolve(cwd ?? "/", path) };
}
