import { posix } from "node:path";
import type { Refusal } from "../../lib/sandbox/sandbox.ts";

/** An error line such as `cat: notes.txt: Permission denied`. */
export interface Denial {
  line: string;
  program: string;
  path: string;
  /** What the program says that it was doing, if it quoted the path. */
  action: string;
}

const DENIED = /^(.+?): (?:line \d+: )?(.*): (?:Permission denied|Operation not permitted)$/;
const QUOTED = /[‘'"`](.+?)[’'"](?=$|[ :])/g;
const NOT_A_FILE = /^(kill|connect|socket|ulimit)\b|^\/dev\/(tcp|udp)\//;
/** Some programs put a phrase where others put the path. */
const PHRASE = /^(\w+: )?(cannot|can't|could not|failed|unable|error) /i;
const WRITING_VERB = /\b(creat|touch|remov|mov|mak|overwrit|writ|chang|temporary file)/i;
const WRITING_PROGRAM = /^(tee|touch|mkdir|rm|rmdir|mv|ln|chmod|mktemp|truncate)$/;
/** If such a program's message has no verb, it may have been refused a read or a write. */
const READS_AND_WRITES = /^(cp|dd|install|rsync|gzip|tar|(ba|da)?sh)$/;
const STARTS_OTHERS = /^(env|xargs|timeout|nice|nohup)$/;

/** Finds the last line in which a shell or a standard program says that it was refused a file. */
export function findLastDenial(output: string): Denial | undefined {
  const last = output.split("\n").findLast((line) => /(denied|permitted)$/.test(line));
  const match = last && DENIED.exec(last.slice(-1_000));
  if (!match || NOT_A_FILE.test(match[2])) return undefined;
  const [line, command, subject] = match;
  const quoted = [...subject.matchAll(QUOTED)].at(-1)?.[1];
  const action = quoted === undefined ? "" : subject.replace(QUOTED, "");
  const path = quoted ?? subject.replace(/^(can't read|cannot read:|cannot open|exec:|cd:) /, "");
  return { line, program: posix.basename(command), path, action };
}

/** Tells which permission a standard program lacked. A relative path needs the `cwd` it ran in. */
export function refusalOfDenial(denial: Denial, cwd?: string): Refusal | undefined {
  const { program, path, action } = denial;
  if (STARTS_OTHERS.test(program)) return runRefusal(path, cwd);
  const started = /^\d+: (\S+)$/.exec(path);
  if (started && /^(da)?sh$/.test(program)) return runRefusal(started[1], cwd);
  if (PHRASE.test(path) || (!action && READS_AND_WRITES.test(program))) return undefined;
  const writes = WRITING_VERB.test(action) || WRITING_PROGRAM.test(program);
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
