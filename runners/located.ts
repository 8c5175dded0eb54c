import type { Interpreter } from "./runner.ts";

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

export function readCached(file: string): string | undefined {
  try {
    return Deno.readTextFileSync(file);
  } catch {
    return undefined;
  }
}

export function writeCached(file: string, text: string): void {
  const draft = `${file}.${crypto.randomUUID()}`;
  try {
    Deno.mkdirSync(file.replace(/[^\\/]+$/, ""), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(draft, text, { mode: 0o600 });
    Deno.renameSync(draft, file);
  } catch {
    // A cache that cannot be written only costs the next server the same work.
  }
}

/** Tells cache files apart, without the cost of loading `node:crypto`. */
export function checksum(text: string): string {
  let sum = 0;
  for (let index = 0; index < text.length; index++) {
    sum = Math.imul(sum, 31) + text.charCodeAt(index) >>> 0;
  }
  return sum.toString(16);
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtime } = Deno.statSync(path);
    return `${ino} ${size} ${mtime?.getTime()}`;
  } catch {
    return "absent";
  }
}
