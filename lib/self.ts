import { fileURLToPath } from "node:url";

/**
 * Modules that start a process or a thread of their own. The build bundles each apart from the
 * server, so that it starts without loading the rest.
 */
export const ENTRIES = {
  "javascript-host": "runners/javascript/host.ts",
} as const;

export type EntryName = keyof typeof ENTRIES;

export interface Restart {
  command: string;
  args: string[];
  /** Files and folders that the new process must be able to read in order to start. */
  read: string[];
}

/** The URL to give `new Worker` or `import`. */
export function entryUrl(name: EntryName): URL {
  return new URL(`../${ENTRIES[name]}`, import.meta.url);
}

/** How to run an entry as a process. It finds `args` in `Deno.args`. */
export function restart(name: EntryName, args: string[] = []): Restart {
  const flags = [
    "--no-config",
    "--no-lock",
    "--no-remote",
    "--no-npm",
    "--unstable-worker-options",
  ];
  return {
    command: Deno.execPath(),
    args: ["run", "-A", ...flags, fileURLToPath(entryUrl(name)), ...args],
    read: [Deno.execPath(), fileURLToPath(new URL(".", entryUrl(name)))],
  };
}

/** The words that run this very toolkiln from any folder, for commands that a user pastes. */
export function ownCommand(): string[] {
  const beside = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
  return [Deno.execPath(), "run", "-A", "--config", beside("deno.json"), beside("main.ts")];
}

/** Everything that toolkiln runs from. No tool may write there. */
export function ownFiles(): string[] {
  const sources = ["main.ts", "deno.json", "deno.lock", "lib", "runners"];
  return [
    Deno.execPath(),
    ...sources.map((path) => fileURLToPath(new URL(`../${path}`, import.meta.url))),
  ];
}
