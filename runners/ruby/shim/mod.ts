import api from "./api.rb" with { type: "text" };
import callWatcher from "./call_watcher.rb" with { type: "text" };
import channel from "./channel.rb" with { type: "text" };
import command from "./command.rb" with { type: "text" };
import entryPoint from "./entry_point.rb" with { type: "text" };
import fault from "./fault.rb" with { type: "text" };
import files from "./files.rb" with { type: "text" };
import main from "./main.rb" with { type: "text" };
import preloader from "./preloader.rb" with { type: "text" };
import program from "./program.rb" with { type: "text" };
import result from "./result.rb" with { type: "text" };
import run from "./run.rb" with { type: "text" };
import worker from "./worker.rb" with { type: "text" };

/** The text of each file of the shim. Ruby starts at main.rb. */
export const SHIM_FILES = {
  "api.rb": api,
  "call_watcher.rb": callWatcher,
  "channel.rb": channel,
  "command.rb": command,
  "entry_point.rb": entryPoint,
  "fault.rb": fault,
  "files.rb": files,
  "main.rb": main,
  "preloader.rb": preloader,
  "program.rb": program,
  "result.rb": result,
  "run.rb": run,
  "worker.rb": worker,
};
