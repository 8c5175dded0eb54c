import type { Installation } from "../request.ts";

export interface CommandOutput {
  success: boolean;
  stdout: string;
  stderr: string;
}

/** Both installers tell only in words that no set of packages meets the specs. */
export const UNSATISFIED =
  /No solution found|No matching distribution|ResolutionImpossible|usable wheels/;

/** These variables steer Python or an installer, so only chosen ones are passed on. */
const WITHHELD = /^(PIP_|UV_|PYTHON|VIRTUAL_ENV$|CONDA_PREFIX$|__PYVENV_LAUNCHER__$)/i;
const PROGRESS = /^\s*((?:Collecting|Downloading|Resolved|Prepared|Installing collected) .*)\n/gm;

/** Runs a program in the installation's own folder, where no project's files can be found. */
export async function run(
  installation: Installation,
  [command, ...args]: string[],
  env: Record<string, string> = {},
): Promise<CommandOutput> {
  installation.signal?.throwIfAborted();
  const inherited = Object.entries(installation.env).filter(([name]) => !WITHHELD.test(name));
  const child = new Deno.Command(command, {
    args,
    cwd: installation.work,
    clearEnv: true,
    env: { ...Object.fromEntries(inherited), TMPDIR: installation.work, NO_COLOR: "1", ...env },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    signal: installation.signal,
  }).spawn();
  const read = async (stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> => {
    let text = "";
    for await (const chunk of stream.pipeThrough(new TextDecoderStream())) {
      // uv writes a line in several pieces.
      const unreported = text.slice(text.lastIndexOf("\n") + 1) + chunk;
      for (const [, line] of unreported.matchAll(PROGRESS)) {
        installation.onProgress?.(line.trimEnd());
      }
      text += chunk;
    }
    return text;
  };
  const [{ success }, stdout, stderr] = await Promise.all([
    child.status,
    read(child.stdout),
    read(child.stderr),
  ]);
  installation.signal?.throwIfAborted();
  return { success, stdout, stderr };
}

/** Runs the tool's interpreter with none of its packages, so that no `.pth` or `.start` file runs. */
export function runBarePython(
  installation: Installation,
  args: string[],
  env?: Record<string, string>,
): Promise<CommandOutput> {
  return run(installation, [installation.interpreter.path, "-I", "-S", ...args], env);
}
