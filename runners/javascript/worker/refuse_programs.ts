import type { Guard } from "./builtins.ts";

/** What a blocking call returns or throws. It has neither field if the program was refused. */
interface Ending {
  pid?: number;
  error?: unknown;
  message?: string;
}
type Start = (...args: unknown[]) => unknown;

function refuse(program: unknown): never {
  throw new Deno.errors.NotCapable(`Requires run access to "${program}"`);
}

function throwing(start: Start, programOf: (args: unknown[]) => unknown): Start {
  return (...args) => {
    try {
      return start(...args);
    } catch (thrown) {
      const { pid, error, message } = thrown as Ending;
      if (!pid && !error && message?.startsWith("Command failed")) refuse(programOf(args));
      throw thrown;
    }
  };
}

function programOf(args: unknown[], byShell: boolean = false): unknown {
  const { shell } = (args.at(-1) ?? {}) as { shell?: string | boolean };
  return typeof shell === "string" ? shell : shell || byShell ? "sh" : args[0];
}

/** Deno's blocking calls hide that a program was refused, so these say it. */
export const refusePrograms: Guard = (name, exports) => {
  if (name !== "child_process") return exports;
  const { spawnSync, execFileSync, execSync } = exports as Record<string, Start>;
  return Object.assign(exports, {
    spawnSync(...args: unknown[]): Ending {
      const ending = spawnSync(...args) as Ending;
      return ending.pid || ending.error ? ending : refuse(programOf(args));
    },
    execFileSync: throwing(execFileSync, programOf),
    execSync: throwing(execSync, (args) => programOf(args, true)),
  });
};
