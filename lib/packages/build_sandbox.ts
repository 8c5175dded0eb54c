/*
 * A package's own code runs at install only through this file. It gets the system's programs, the C
 * toolchain and the folders of its step. It gets no network, no variable of the server's and no
 * other file, so neither the user's credentials nor the registry's can reach it.
 */
import { delimiter, dirname } from "node:path";
import { tryRealPath } from "../files/stat.ts";
import { LIMITS } from "../product/limits.ts";
import { launch, makeScratch, sandboxStatus } from "../sandbox/mod.ts";
import { findProgram } from "../sandbox/programs.ts";
import type { Exit } from "../sandbox/sandbox.ts";
import { managerVariables } from "../sandbox/toolchains/managers.ts";
import type { Installation } from "./request.ts";

const TOOLCHAIN = ["cc", "c++", "gcc", "g++", "make", "pkg-config"];
const SYSTEM_FOLDERS = ["/usr/local/bin", "/usr/bin", "/bin"];
/** The cause of a failed build is near the end of its output. */
const OUTPUT_CHARACTERS = 1_800;
const ANSWER_CHARACTERS = 100_000;

export interface BuildStep {
  command: string[];
  cwd: string;
  /** The one folder that it may write, besides a scratch folder. It may run what lies there. */
  write: string;
  read: string[];
  /** Programs besides the C toolchain. */
  run: string[];
  /** It may run and read what lies in these. */
  programFolders: string[];
  /** These folders come first on its PATH. */
  path: string[];
  env: Record<string, string>;
}

/** `answer` is what the step wrote to descriptor 3. */
export type BuildResult = { answer: string } | { failure: string };

export async function canBuild(): Promise<boolean> {
  return (await sandboxStatus()).enforced;
}

export async function runBuildStep(
  installation: Installation,
  step: BuildStep,
): Promise<BuildResult> {
  const { signal, state, project } = installation;
  // Where nothing is enforced, `launch` would start the step unconfined.
  if (!await canBuild()) return { failure: "This system has no kernel sandbox to run it in." };
  signal?.throwIfAborted();
  const toolchain = TOOLCHAIN.flatMap((name) =>
    findProgram(name, installation.env.PATH ?? "") ?? []
  );
  const path = [...step.path, ...toolchain.map((program) => dirname(program)), ...SYSTEM_FOLDERS];
  const resolve = (paths: string[]): string[] => paths.flatMap((each) => tryRealPath(each) ?? []);
  const [command, ...args] = step.command;
  const programs = resolve([...toolchain, ...step.run]);
  const scratch = await makeScratch();
  const [printed, answered] = [keepEnd(OUTPUT_CHARACTERS), keepEnd(ANSWER_CHARACTERS)];
  const tree = await launch({
    command,
    args,
    cwd: step.cwd,
    env: {
      ...{ HOME: scratch, TMPDIR: scratch, LANG: "C.UTF-8", NO_COLOR: "1" },
      ...managerVariables(programs),
      ...{ PATH: [...new Set(path)].join(delimiter), ...step.env },
    },
    scratch,
    closed: resolve([state, ...project ? [project] : []]),
    runtimeFiles: resolve(step.read),
    programFolders: resolve([step.write, ...step.programFolders]),
    policy: {
      read: [],
      write: resolve([step.write, scratch]),
      run: [...resolve([command]), ...programs],
      standardPrograms: true,
      net: [],
      memoryMb: LIMITS.buildMemoryMb,
      processes: LIMITS.processes,
    },
    unsandboxed: false,
    mergeOutput: true,
  }, { channel: answered.push, stdout: printed.push, stderr: printed.push, refused() {} });

  const timeout = AbortSignal.timeout(LIMITS.buildMinutes * 60_000);
  const stopped = AbortSignal.any([timeout, ...signal ? [signal] : []]);
  const kill = (): void => tree.kill();
  stopped.addEventListener("abort", kill);
  if (stopped.aborted) kill();
  tree.setBusy(true);
  const exit = await tree.ended;
  stopped.removeEventListener("abort", kill);
  signal?.throwIfAborted();
  if (exit.code === 0 && !exit.limit) return { answer: answered.text() };
  const ending = timeout.aborted ? `ran for ${LIMITS.buildMinutes} minutes` : describeExit(exit);
  return {
    failure: `It ${ending}. A build has no network and none of the user's files.\n` +
      printed.text().trim(),
  };
}

function describeExit({ code, signal, limit }: Exit): string {
  if (limit) return `passed its limit on ${limit}`;
  return signal ? `was ended by ${signal}` : `exited with status ${code}`;
}

function keepEnd(characters: number): { push(chunk: Uint8Array): void; text(): string } {
  const decoder = new TextDecoder();
  let text = "";
  return {
    push: (chunk) => text = (text + decoder.decode(chunk, { stream: true })).slice(-characters),
    text: () => text,
  };
}
