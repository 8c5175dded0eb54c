import { delimiter } from "node:path";
import { toUnixText } from "../../lib/text/normalize.ts";
import { isFolder } from "../../lib/files/stat.ts";
import { locate } from "../interpreter/locate.ts";
import type { Interpreter, Runner } from "../runner.ts";
import { JSON_WIRE } from "../wire.ts";
import { FLAGS } from "./flags.ts";
import probe from "./probe.rb" with { type: "text" };
import { localRequires, preloads } from "./requires.ts";
import channel from "./shim/channel.rb" with { type: "text" };
import context from "./shim/context.rb" with { type: "text" };
import fault from "./shim/fault.rb" with { type: "text" };
import files from "./shim/files.rb" with { type: "text" };
import gems from "./shim/lazy_gems.rb" with { type: "text" };
import loader from "./shim/program.rb" with { type: "text" };
import result from "./shim/result.rb" with { type: "text" };
import worker from "./shim/worker.rb" with { type: "text" };
import { sourcesOf } from "./sources.ts";

const SHIM = [channel, result, fault, files, context, loader, gems, worker].join("");

export const ruby: Runner = {
  confinesItself: false,
  standardPrograms: true,

  locate: (search) =>
    locate({
      language: "Ruby",
      names: ["ruby"],
      minimum: "2.6",
      remedy: "Install Ruby, or name it with --ruby PATH.",
      probe: ["--disable=did_you_mean", "-e", probe],
      variables: ["GEM_HOME", "GEM_PATH"],
    }, search),

  inspect: async (program, options) => (await import("./inspect.ts")).inspect(program, options),

  localImports: ({ path, source }) => Promise.resolve(localRequires(path, toUnixText(source))),

  start(program, { interpreter }) {
    const sources = sourcesOf(program);
    const greeting = {
      path: sources[0][0],
      sources: Object.fromEntries(sources),
      entry: program.entryPoint,
      style: program.callStyle,
      keepAlive: program.keepAlive,
      preload: preloads(sources.map(([, text]) => text)),
    };
    return Promise.resolve({
      command: interpreter.path,
      args: [...FLAGS, "-e", SHIM],
      // The tool's HOME is not the user's, so RubyGems would miss the gems that are kept there.
      env: { GEM_PATH: gemFolders(interpreter).join(delimiter) },
      read: [],
      overheadMb: 32,
      greeting: `${JSON.stringify(greeting)}\n`,
      wire: JSON_WIRE,
    });
  },
};

function gemFolders({ read }: Interpreter): string[] {
  return read.filter((folder) => isFolder(`${folder}/specifications`));
}
