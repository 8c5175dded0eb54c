import { tryRealPath } from "../files/stat.ts";
import { isWithin } from "../files/real_path.ts";
import { findProgram } from "./programs.ts";
import type { Launch } from "./sandbox.ts";

const PT_INTERP = 3;
/** ELF, then Mach-O and its universal form. */
const BINARY_MAGIC = [0x7f454c46, 0xcffaedfe, 0xcafebabe];
/** For the programs in a granted folder, and for one that names its loader past its first page. */
const USUAL_LOADERS = ["/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"];
const decoder = new TextDecoder();

/** What the command and the granted programs need besides their own files. */
export function filesToRun(
  { command, policy, env, cwd }: Launch,
): { run: string[]; read: string[] } {
  const own = tryRealPath(command);
  const run = new Set([command]);
  const read: string[] = [];
  const visit = (program: string): void => {
    if (program !== own && !isWithin(cwd, program)) {
      const beside = companionsOf(program);
      for (const helpers of beside.run) run.add(helpers);
      read.push(...beside.read);
    }
    for (const needed of interpretersOf(program, env.PATH ?? "").map(tryRealPath)) {
      // A tool may be able to write the program, so its first line must not open up just any file.
      if (!needed || run.has(needed) || !isBinary(headOf(needed))) continue;
      run.add(needed);
      visit(needed);
    }
  };
  for (const program of new Set([own, ...policy.run])) if (program) visit(program);
  return { run: [...run], read };
}

/** Whether a file starts as a program does. Its mode says nothing on some file systems. */
export function looksLikeProgram(path: string): boolean {
  const head = headOf(path);
  const start = decoder.decode(head.subarray(0, 2));
  return Deno.build.os === "windows" || isBinary(head) || start === "#!";
}

/** An installed program's helpers, data and libraries, by the usual layout around `bin`. */
function companionsOf(program: string): { run: string[]; read: string[] } {
  const [, prefix, name] = /^(.*)\/s?bin\/([^/]+)$/.exec(program) ?? [];
  const home = tryRealPath(Deno.env.get("HOME") ?? "/");
  // There, `share` and `lib` hold the user's own data.
  if (!name || prefix === home || prefix === `${home}/.local`) return { run: [], read: [] };
  const under = (folder: string): string[] =>
    [name, `${name}-core`].map((own) => `${prefix}/${folder}/${own}`);
  const unlinked = (paths: string[]): string[] =>
    paths.filter((path) => tryRealPath(path) === path);
  return {
    run: unlinked([...under("libexec"), ...under("lib")]),
    read: unlinked([...under("share"), `${prefix}/lib`, `${prefix}/etc/${name}config`]),
  };
}

/** The programs that the kernel starts in order to run this one: by `#!` line, or its loader. */
export function interpretersOf(program: string, pathVariable: string): string[] {
  const head = headOf(program);
  if (isBinary(head)) return loaderOf(head);
  const line = /^#![ \t]*(\/.*)/.exec(decoder.decode(head))?.[1];
  if (!line) return [];
  const [first, ...rest] = line.trim().split(/\s+/);
  const name = first.endsWith("/env") && rest.find((word) => !/^-|=/.test(word));
  const found = name && findProgram(name, pathVariable);
  return found ? [first, found] : [first];
}

function loaderOf(head: Uint8Array): string[] {
  const view = new DataView(head.buffer);
  const isElf64 = view.getUint32(0) === BINARY_MAGIC[0] && head[4] === 2;
  const table = view.getUint32(32, true);
  for (let n = 0; isElf64 && n < view.getUint16(56, true); n++) {
    const at = table + n * 56;
    if (at + 56 > head.length) break;
    if (view.getUint32(at, true) !== PT_INTERP) continue;
    const start = view.getUint32(at + 8, true);
    const named = decoder.decode(head.subarray(start, start + view.getUint32(at + 32, true) - 1));
    return [named, ...USUAL_LOADERS];
  }
  return USUAL_LOADERS;
}

function isBinary(head: Uint8Array): boolean {
  return BINARY_MAGIC.includes(new DataView(head.buffer).getUint32(0));
}

/** The first page of a file, filled out with zeros. */
function headOf(path: string): Uint8Array {
  const head = new Uint8Array(4096);
  try {
    if (!Deno.statSync(path).isFile) return head;
    using file = Deno.openSync(path);
    file.readSync(head);
  } catch { /* Starting it will say what is wrong. */ }
  return head;
}
