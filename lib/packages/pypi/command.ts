import type { Job } from "../request.ts";

export interface Finished {
  success: boolean;
  stdout: string;
  stderr: string;
}

/** Installer settings are passed on by choice; the rest would steer Python or the installer. */
const STEERING = /^(PIP_|UV_|PYTHON|VIRTUAL_ENV$|CONDA_PREFIX$|__PYVENV_LAUNCHER__$)/i;
const PROGRESS = /^\s*((?:Collecting|Downloading|Resolved|Prepared|Installing collected) .*)\n/gm;

/** Runs a program in the job's own folder, where no project's files can be found. */
export async function run(
  job: Job,
  [command, ...args]: string[],
  env: Record<string, string> = {},
): Promise<Finished> {
  job.signal?.throwIfAborted();
  const inherited = Object.entries(job.env).filter(([name]) => !STEERING.test(name));
  const child = new Deno.Command(command, {
    args,
    cwd: job.work,
    clearEnv: true,
    env: { ...Object.fromEntries(inherited), TMPDIR: job.work, NO_COLOR: "1", ...env },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    signal: job.signal,
  }).spawn();
  const read = async (stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> => {
    let text = "";
    for await (const chunk of stream.pipeThrough(new TextDecoderStream())) {
      // uv writes a line in several pieces.
      const unreported = text.slice(text.lastIndexOf("\n") + 1) + chunk;
      for (const [, line] of unreported.matchAll(PROGRESS)) job.onProgress?.(line.trimEnd());
      text += chunk;
    }
    return text;
  };
  const [{ success }, stdout, stderr] = await Promise.all([
    child.status,
    read(child.stdout),
    read(child.stderr),
  ]);
  job.signal?.throwIfAborted();
  return { success, stdout, stderr };
}

/** Runs the tool's interpreter with none of its packages, so that no `.pth` file runs. */
export function runBarePython(
  job: Job,
  args: string[],
  env?: Record<string, string>,
): Promise<Finished> {
  return run(job, [job.interpreter.path, "-I", "-S", ...args], env);
}
