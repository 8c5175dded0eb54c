import { delimiter } from "node:path";
import { isFolder } from "../../lib/files/stat.ts";
import { codeFolderOf } from "../../lib/sandbox/scratch.ts";
import { describeArguments, RUN_WIRE } from "../command/run.ts";
import { COMMAND_WIRE } from "../command/wire.ts";
import { writeCodeFiles } from "../interpreter/code_folder.ts";
import { locate } from "../interpreter/locate.ts";
import type { Interpreter, Runner } from "../runner.ts";
import { JSON_WIRE } from "../wire.ts";
import probe from "./inspect/probe.rb" with { type: "text" };
import { sourcesOf } from "./inspect/sources.ts";
import { SHIM_FILES } from "./shim/mod.ts";

export const ruby: Runner = {
  confinesItself: false,
  standardPrograms: true,

  locate: (options) =>
    locate({
      language: "Ruby",
      names: ["ruby"],
      minimum: "2.6",
      remedy: "Install Ruby, or name it with --ruby PATH.",
      probe: ["--disable=did_you_mean", "-e", probe],
      variables: ["GEM_HOME", "GEM_PATH"],
    }, options),

  inspect: async (program, options) =>
    (await import("./inspect/inspect.ts")).inspect(program, options),

  localImports: async (file, interpreter) =>
    (await import("./inspect/outline.ts")).findLocalRequires(file, interpreter),

  planRun(program, values) {
    const sources = sourcesOf(program);
    const code = { path: sources[0][0], sources: Object.fromEntries(sources) };
    return Promise.resolve({
      sent: { ...code, entry: program.entryPoint, ...describeArguments(values) },
    });
  },

  start(program, { interpreter, scratch, policy, confinement }) {
    const folder = codeFolderOf(scratch);
    // With -e, $0 is not the tool's file, so code under `if __FILE__ == $0` does not run.
    const args = ["--disable=rubyopt", "-E", "UTF-8", "-e", "load ARGV.shift", `${folder}/main.rb`];
    const sources = sourcesOf(program);
    const outsideScratch = (path: string): boolean => path !== scratch;
    const writes = [...policy.write.filter(outsideScratch), ...policy.cache ? [policy.cache] : []];
    const unconfined = confinement !== "kernel";
    const settings = {
      path: sources[0][0],
      sources: Object.fromEntries(sources),
      entry: program.entryPoint,
      style: program.callStyle,
      blank: program.blank,
      keepAlive: program.keepAlive,
      command: [interpreter.path, ...args],
      // The preloader watches these paths, and for an unconfined tool its working folder.
      scopes: [...policy.read, ...writes, ...unconfined ? ["."] : []],
      hasEffects: unconfined || writes.length > 0 || policy.net.length > 0 ||
        Boolean(policy.listen || policy.sockets?.length),
    };
    writeCodeFiles(folder, { ...SHIM_FILES, "program.json": JSON.stringify(settings) });
    return Promise.resolve({
      command: interpreter.path,
      args,
      // The tool's HOME is not the user's, so RubyGems would miss the gems that are kept there.
      env: { GEM_PATH: gemFolders(interpreter).join(delimiter) },
      read: [folder],
      overheadMb: 32,
      greeting: "",
      wire: program.blank ? RUN_WIRE : program.callStyle === "command" ? COMMAND_WIRE : JSON_WIRE,
    });
  },
};

function gemFolders({ read }: Interpreter): string[] {
  return read.filter((folder) => isFolder(`${folder}/specifications`));
}
