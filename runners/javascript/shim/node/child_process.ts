/** What a blocking call returns or throws. It has neither field if the program was refused. */
interface SpawnResult {
  pid?: number;
  error?: unknown;
  message?: string;
}
type Start = (...args: unknown[]) => unknown;

function refuse(program: unknown): never {
  throw new Deno.errors.NotCapable(`Requires run access to "${program}"`);
}

function wrapThrowing(start: Start, programOf: (args: unknown[]) => unknown): Start {
  return (...args) => {
    try {
      return start(...args);
    } catch (thrown) {
      const { pid, error, message } = thrown as SpawnResult;
      if (!pid && !error && message?.startsWith("Command failed")) refuse(programOf(args));
      throw thrown;
    }
  };
}

function programOf(args: unknown[], byShell: boolean = false): unknown {
  const { shell } = (args.at(-1) ?? {}) as { shell?: string | boolean };
  return typeof shell === "string" ? shell : shell || byShell ? "sh" : args[0];
}

/** Patches `node:child_process`, whose blocking calls in Deno hide that a program was refused. */
export function reportRefusedPrograms(exports: object): void {
  const { spawnSync, execFileSync, execSync } = exports as Record<string, Start>;
  Object.assign(exports, {
    spawnSync(...args: unknown[]): SpawnResult {
      const result = spawnSync(...args) as SpawnResult;
      return result.pid || result.error ? result : refuse(programOf(args));
    },
    execFileSync: wrapThrowing(execFileSync, programOf),
    execSync: wrapThrowing(execSync, (args) => programOf(args, true)),
  });
}
