/**
 * The modules that run in a process or thread of their own. The build bundles each one separately,
 * so that it starts without loading the server.
 */
export const SUBPROGRAMS = {
  "npm-installer": "lib/packages/npm/worker.ts",
  "javascript-host": "runners/javascript/shim/host.ts",
  "javascript-worker": "runners/javascript/shim/worker.ts",
  "javascript-command": "runners/javascript/shim/command.ts",
  "schema-validator": "lib/schemas/worker.ts",
} as const;

export type SubprogramName = keyof typeof SUBPROGRAMS;

/** A compiled binary has no `deno run`, so it starts a subprogram through this hidden command. */
export const SUBPROGRAM_VERB = "__entry";

/**
 * Deno's flags for a built toolkiln. They stop it from reading any configuration in the user's
 * project, and so must repeat what deno.json sets in a checkout.
 */
export const ISOLATION_FLAGS = [
  "--no-config",
  "--no-lock",
  "--no-remote",
  "--no-npm",
  "--unstable-worker-options",
  // By default V8's young generation grows by 70 MB under steady calls, for no gain in speed. V8
  // also never shrinks an idle heap, so the worker pools call `gc()`.
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4,--expose-gc",
];

/** The offline file's shell header puts the file's own path in this variable. */
const OWN_PATH_VARIABLE = "TOOLKILN_OFFLINE_FILE";

// toolkiln runs from a checkout, from the bundle that the offline file unpacks, or as a compiled
// binary that embeds the bundle.
const BUNDLED = !import.meta.url.endsWith(".ts");
// This module is one folder below the root in a bundle, and two in a checkout. It avoids
// `node:path` because every worker loads it, and that import would slow each start.
const ROOT = import.meta.dirname!.replace(BUNDLED ? /[^\\/]+$/ : /lib.product$/, "");
const COMPILED = Deno.build.standalone;

export interface SubprogramCommand {
  command: string;
  args: string[];
  /** Files and folders that the new process must be able to read in order to start. */
  read: string[];
}

/** Returns the path, within the bundle, of the file that was built from `source`. */
function bundledPath(folder: string, source: string): string {
  return `${folder}/${source.replace(/^.*\/|\.\w+$/g, "")}.js`;
}

function subprogramPath(name: SubprogramName): string {
  return BUNDLED ? bundledPath(name, SUBPROGRAMS[name]) : SUBPROGRAMS[name];
}

/** Returns the URL with which `new Worker` or `import` loads a subprogram. */
export function subprogramUrl(name: SubprogramName): URL {
  return new URL(`${BUNDLED ? ".." : "../.."}/${subprogramPath(name)}`, import.meta.url);
}

/**
 * Returns the command that runs a subprogram as a process, with `args` as its `Deno.args`. Such a
 * subprogram cannot import npm packages in a checkout, and cannot rely on `import.meta.main`.
 */
export function subprogramCommand(name: SubprogramName, args: string[] = []): SubprogramCommand {
  const command = Deno.execPath();
  if (COMPILED) return { command, args: [SUBPROGRAM_VERB, name, ...args], read: [command] };
  const code = BUNDLED ? [ROOT.slice(0, -1)] : [`${ROOT}lib`, `${ROOT}runners`];
  return {
    command,
    args: ["run", "-A", ...ISOLATION_FLAGS, ROOT + subprogramPath(name), ...args],
    read: [command, ...code],
  };
}

/** Runs, inside a compiled binary, the subprogram that `subprogramCommand` asked for. */
export async function runSubprogram(name: string, args: string[]): Promise<void> {
  if (!Object.hasOwn(SUBPROGRAMS, name)) {
    console.error(`toolkiln: ${SUBPROGRAM_VERB} is for toolkiln's own use. See toolkiln --help.`);
    Deno.exit(2);
  }
  Object.defineProperty(Deno, "args", { value: args });
  await import(subprogramUrl(name as SubprogramName).href);
}

/** Returns the command that runs this installation from any folder, for a user to paste. */
export function ownCommand(): string[] {
  const deno = Deno.execPath();
  if (COMPILED) return [deno];
  if (!BUNDLED) return [deno, "run", "-A", "--config", `${ROOT}deno.json`, `${ROOT}main.ts`];
  const file = Deno.env.get(OWN_PATH_VARIABLE);
  return file ? [file] : [deno, "run", "-A", ...ISOLATION_FLAGS, `${ROOT}main/main.js`];
}

/** Lists the files and folders that toolkiln runs from. No tool may write to them. */
export function ownFiles(): string[] {
  const deno = Deno.execPath();
  if (COMPILED) return [deno];
  if (!BUNDLED) {
    const sources = ["main.ts", "deno.json", "deno.lock", "lib", "runners"];
    return [deno, ...sources.map((path) => ROOT + path)];
  }
  const file = Deno.env.get(OWN_PATH_VARIABLE);
  // The offline file unpacks Deno, the bundle and the code cache into one folder.
  return file ? [file, ROOT.replace(/[\\/][^\\/]+.$/, "")] : [deno, ROOT.slice(0, -1)];
}
