import { codeFolderOf } from "../../lib/sandbox/scratch.ts";
import { toUnixText } from "../../lib/text/normalize.ts";
import { writeCodeFiles } from "../interpreter/code_folder.ts";
import { locate } from "../interpreter/locate.ts";
import type { Runner } from "../runner.ts";
import { parseFiles } from "./inspect/files.ts";
import { outlineScript } from "./inspect/outline.ts";
import { findSourced } from "./inspect/sourced_files.ts";
import { link } from "./link.ts";
import { framerFor } from "./protocol/frame.ts";
import { bashCommandWire, bashWire } from "./protocol/wire.ts";
import { BLANK_SCRIPT, blankWire, planRun } from "./run.ts";
import parent from "./shim/parent.sh" with { type: "text" };
import prelude from "./shim/prelude.sh" with { type: "text" };

const NO_STARTUP_FILES = ["--noprofile", "--norc"];

/** A worker is replaced after this many calls, because its files of notes only grow. */
const CALLS_PER_WORKER = 2_000;

// A Bash from conda or Homebrew loads libraries from its own prefix.
const PROBE = `printf '%s\\0' "$BASH" "\${BASH_VERSION%%[!0-9.]*}"
top=\${BASH%/*/*}
[[ ! -d $top/conda-meta ]] || printf '%s\\0' "$top/lib"
[[ ! -d $top/Cellar ]] || printf '%s\\0' "$top/lib" "$top/opt" "$top/Cellar"`;

export const bash: Runner = {
  confinesItself: false,
  standardPrograms: true,
  startsEachCall: true,

  locate: (options) =>
    locate({
      language: "Bash",
      names: ["bash"],
      minimum: "3.2",
      remedy: "Install Bash, or name it with --bash PATH.",
      probe: [...NO_STARTUP_FILES, "-c", PROBE],
    }, options),

  inspect: async (program, options) =>
    (await import("./inspect/inspect.ts")).inspect(program, options),

  localImports(file) {
    const sourced = findSourced(outlineScript(toUnixText(file.source)), file);
    return Promise.resolve([...new Set(sourced.flatMap(({ paths }) => paths))]);
  },

  planRun: (program, values) => Promise.resolve(planRun(program, values)),

  start(program, { interpreter, scratch }) {
    const folder = codeFolderOf(scratch);
    const files = link(parseFiles(program), program, `${folder}/project`);
    if (program.blank) files[0].code = BLANK_SCRIPT;
    writeCodeFiles(folder, { "prelude.sh": prelude });
    writeCodeFiles(`${folder}/project`, Object.fromEntries(files.map((f) => [f.path, f.code])));
    const calls = String(program.keepAlive ? 1 : CALLS_PER_WORKER);
    // Bash does not wait for a `>(command)`, which may still be writing the result or a file.
    const waitsForAll = !program.keepAlive && files.some(({ outline }) => outline.feedsProcess);
    const parameters = [folder, files[0].location, calls, waitsForAll ? "yes" : ""];
    const frame = framerFor(interpreter.version);
    const wireFor = program.callStyle === "command" ? bashCommandWire : bashWire;
    return Promise.resolve({
      command: interpreter.path,
      args: [...NO_STARTUP_FILES, "-c", parent, "toolkiln", ...parameters],
      // Without this, each new shell would look up the user's login shell.
      env: { SHELL: interpreter.path },
      read: [folder],
      greeting: "",
      wire: program.blank ? blankWire(frame) : wireFor(files, frame),
    });
  },
};
