import { tryStat } from "../../lib/files/stat.ts";
import { writeCached } from "./cache_file.ts";
import type { Interpreter } from "../runner.ts";

/** What a search found, and what it rested on. */
interface Memory {
  question: string;
  interpreter: Interpreter;
  stamps: Record<string, string>;
}

/** The interpreter that `file` remembers, if the question is the same and no file has changed. */
export function recall(file: string, question: string): Interpreter | undefined {
  try {
    const memory: Memory = JSON.parse(Deno.readTextFileSync(file));
    const holds = memory.question === question &&
      Object.entries(memory.stamps).every(([path, stamp]) => stampOf(path) === stamp);
    return holds ? memory.interpreter : undefined;
  } catch {
    return undefined;
  }
}

/** `paths` are those whose change, arrival or removal could change the answer. */
export function remember(
  file: string,
  { paths, ...memory }: Omit<Memory, "stamps"> & { paths: string[] },
): void {
  const stamps = Object.fromEntries(paths.map((path) => [path, stampOf(path)]));
  writeCached(file, JSON.stringify({ ...memory, stamps }));
}

function stampOf(path: string): string {
  const info = tryStat(path);
  return info ? `${info.ino} ${info.size} ${info.mtime?.getTime()}` : "absent";
}
