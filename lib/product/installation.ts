/**
 * Modules that start a process or a thread of their own. The build bundles each apart from the
 * server, so that it starts without loading the rest.
 */
export const SUBPROGRAMS = {
  "npm-installer": "lib/packages/npm/worker.ts",
  "javascript-host": "runners/javascript/host.ts",
  "javascript-worker": "runners/javascript/worker.ts",
  "schema-validator": "lib/schemas/worker.ts",
} as const;

export type SubprogramName = keyof typeof SUBPROGRAMS;

/** The hidden command through which a compiled binary, which has no `deno run`, starts an entry. */
export const SUBPROGRAM_VERB = "__entry";

/** Keeps every file of the user's project from changing how we load. The rest is deno.json's. */
export const ISOLATION_FLAGS = [
  "--no-config",
  "--no-lock",
  "--no-remote",
  "--no-npm",
  "--unstable-worker-options",
  // V8 would let its young generation grow by 70 MB under steady calls, for no gain in speed.
  // It also keeps an idle heap at its largest, unless lib/workers/pools.ts collects it.
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4,--expose-gc",
];

/** The offline file's header names the file in this variable. */
const OWN_PATH_VARIABLE = "TOOLKILN_OFFLINE_FILE";

const BUNDLED = !import.meta.url.endsWith(".ts");
// A bundle has one folder for the server and one for each entry, so its root is one level up. In a
// checkout it is two. Every worker loads this module, so it does without `node:path`.
const ROOT = import.meta.dirname!.replace(BUNDLED ? /[^\\/]+$/ : /lib.product$/, "");
const COMPILED = Deno.build.standalone;

export interface SubprogramCommand {
  command: string;
  args: string[];
  /** Files and folders that the new process must be able to read in order to start. */
  read: string[];
}

/** Where the bundle keeps what was built from `source`. */
function bundledPath(folder: string, source: string): string {
  return `${folder}/${source.replace(/^.*\/|\.\w+$/g, "")}.js`;
}

function entryPath(name: SubprogramName): string {
  return BUNDLED ? bundledPath(name, SUBPROGRAMS[name]) : SUBPROGRAMS[name];
}

/** The URL to give `new Worker` or `import`. */
export function subprogramUrl(name: SubprogramName): URL {
  return new URL(`${BUNDLED ? ".." : "../.."}/${entryPath(name)}`, import.meta.url);
}

/**
 * How to run an entry as a process. It finds `args` in `Deno.args`, may import no npm package in a
 * checkout, and cannot rely on `import.meta.main`.
 */
export function subprogramCommand(name: SubprogramName, args: string[] = []): SubprogramCommand {
  const command = Deno.execPath();
  if (COMPILED) return { command, args: [SUBPROGRAM_VERB, name, ...args], read: [command] };
  const code = BUNDLED ? [ROOT.slice(0, -1)] : [`${ROOT}lib`, `${ROOT}runners`];
  return {
    command,
    args: ["run", "-A", ...ISOLATION_FLAGS, ROOT + entryPath(name), ...args],
    read: [command, ...code],
  };
}

/** The receiving end of `restart` in a compiled binary. */
export async function runSubprogram(name: string, args: string[]): Promise<void> {
  if (!Object.hasOwn(SUBPROGRAMS, name)) {
    console.error(`toolkiln: ${SUBPROGRAM_VERB} is for toolkiln's own use. See toolkiln --help.`);
    Deno.exit(2);
  }
  Object.defineProperty(Deno, "args", { value: args });
  await import(subprogramUrl(name as SubprogramName).href);
}

/** The words that run this very toolkiln from any folder, for commands that a user pastes. */
export function ownCommand(): string[] {
  const deno = Deno.execPath();
  if (COMPILED) return [deno];
  if (!BUNDLED) return [deno, "run", "-A", "--config", `${ROOT}deno.json`, `${ROOT}main.ts`];
  const file = Deno.env.get(OWN_PATH_VARIABLE);
  return file ? [file] : [deno, "run", "-A", ...ISOLATION_FLAGS, `${ROOT}main/main.js`];
}

/** Everything that toolkiln runs from. No tool may write there. */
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
