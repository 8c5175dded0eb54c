import { tryRealPath } from "../files/stat.ts";
import { isWithin } from "../files/real_path.ts";
import { findProgram } from "./programs.ts";
import type { Launch } from "./sandbox.ts";
import {
  filesInstalledWith,
  filesOfVenv,
  mergeFiles,
  type ProgramFiles,
} from "./toolchains/installation.ts";
import { filesOfManager, isManagerShim } from "./toolchains/managers.ts";

const PT_INTERP = 3;
/** ELF, then Mach-O and its universal form. */
const BINARY_MAGIC = [0x7f454c46, 0xcffaedfe, 0xcafebabe];
/** For the programs in a granted folder, and for one that names its loader past its first page. */
const USUAL_LOADERS = ["/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"];
const decoder = new TextDecoder();

/** A wrapper script names the program that it stands for by a path such as this. */
const PROGRAM_PATH = /(?<![\w$}.])(\/[\w.+@-]+)*\/(s?bin|libexec)\/[\w.+-]+/g;
/** Other toolchains link and build their C parts with the system's compilers. */
const SYSTEM_COMPILERS = ["cc", "c++"];

/** What the command and the granted programs need besides their own files. */
export function filesToRun({ command, policy, env, cwd }: Launch): ProgramFiles {
  const own = tryRealPath(command);
  const searchPath = env.PATH ?? "";
  const found: ProgramFiles[] = [];
  const visited = new Set<string>();
  const visit = (program: string): void => {
    if (visited.has(program)) return;
    visited.add(program);
    if (program !== own && !isLoader(program)) {
      found.push(filesInstalledWith(program, cwd), filesOfManager(program));
    }
    // A tool may be able to write the program, so its first line must not open up just any file.
    const interpreters = interpretersOf(program, searchPath);
    found.push(...interpreters.map(filesOfVenv));
    for (const needed of realPaths(interpreters)) {
      if (isBinary(headOf(needed)) || isManagerShim(needed)) visit(needed);
    }
    const isWritable = [cwd, ...policy.write].some((folder) => isWithin(folder, program));
    if (!isWritable) wrappedBy(program).forEach(visit);
  };
  const compilers = policy.helpers
    ? SYSTEM_COMPILERS.flatMap((name) => findProgram(name, "/usr/local/bin:/usr/bin") ?? [])
    : [];
  [...own ? [own] : [], ...policy.run, ...realPaths(compilers)].forEach(visit);
  return mergeFiles([{ run: [command, ...visited], read: [] }, ...found]);
}

/** The installed programs that a script names by their full paths. */
function wrappedBy(script: string): string[] {
  const text = decoder.decode(headOf(script));
  const body = text.startsWith("#!") ? text.slice(text.indexOf("\n")) : "";
  return realPaths(body.match(PROGRAM_PATH) ?? []).filter(looksLikeProgram);
}

/** The loader lies among the system's libraries, which are no part of any one program. */
function isLoader(program: string): boolean {
  return /\/ld-[^/]+$/.test(program);
}

function realPaths(paths: string[]): string[] {
  return paths.flatMap((path) => tryRealPath(path) ?? []);
}

/** Whether a file starts as a program does. Its mode says nothing on some file systems. */
export function looksLikeProgram(path: string): boolean {
  const head = headOf(path);
  const start = decoder.decode(head.subarray(0, 2));
  return Deno.build.os === "windows" || isBinary(head) || start === "#!";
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
