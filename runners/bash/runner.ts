import { toUnixText } from "../../lib/text/normalize.ts";
import { locate } from "../interpreter/locate.ts";
import type { Runner } from "../runner.ts";
import { filesOf } from "./files.ts";
import { framerFor } from "./frame.ts";
import { greeting } from "./greeting.ts";
import { link } from "./link.ts";
import { outlineOf } from "./outline.ts";
import { tracesOf } from "./reuse.ts";
import shim from "./shim.sh" with { type: "text" };
import { sourcedBy } from "./sourced.ts";
import { bashWire } from "./wire.ts";

const QUIET = ["--noprofile", "--norc"];

// A Bash from conda or Homebrew loads libraries from its own prefix.
const PROBE = `printf '%s\\0' "$BASH" "\${BASH_VERSION%%[!0-9.]*}"
top=\${BASH%/*/*}
[[ ! -d $top/conda-meta ]] || printf '%s\\0' "$top/lib"
[[ ! -d $top/Cellar ]] || printf '%s\\0' "$top/lib" "$top/opt" "$top/Cellar"`;

export const bash: Runner = {
  confinesItself: false,
  standardPrograms: true,

  locate: (search) =>
    locate({
      language: "Bash",
      names: ["bash"],
      minimum: "3.2",
      remedy: "Install Bash, or name it with --bash PATH.",
      probe: [...QUIET, "-c", PROBE],
    }, search),

  inspect: async (program, options) => (await import("./inspect.ts")).inspect(program, options),

  localImports(file) {
    const sourced = sourcedBy(outlineOf(toUnixText(file.source)), file);
    return Promise.resolve([...new Set(sourced.flatMap(({ paths }) => paths))]);
  },

  start(program, { interpreter, scratch }) {
    const { keepAlive } = program;
    const files = filesOf(program);
    const linkage = link(files, program.entryPoint, scratch);
    // Before Bash 4, a subshell cannot tell the server its process id.
    const mayReuse = !keepAlive && !linkage.mayTrap && parseInt(interpreter.version) >= 4;
    const traces = mayReuse ? tracesOf(files[0]) : undefined;
    const frame = framerFor(interpreter.version);
    return Promise.resolve({
      command: interpreter.path,
      args: [...QUIET, "-c", shim, linkage.files[0].location],
      env: {},
      read: [],
      greeting: frame(greeting(linkage, { keepAlive, traces })),
      wire: bashWire(linkage.files, frame),
    });
  },
};
