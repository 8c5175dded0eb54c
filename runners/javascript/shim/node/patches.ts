import type { Greeting } from "../messages.ts";
import type { Builtins } from "../modules/builtins.ts";
import { reportRefusedPrograms } from "./child_process.ts";
import { replaceCopy } from "./copy.ts";
import { answerSystemProbes } from "./exists.ts";
import { keepFileModes } from "./file_modes.ts";
import { globFromPrefix } from "./glob.ts";
import { reportOnlyLibc } from "./report.ts";

/** Corrects the built-in modules where Deno's, in a Worker with permissions, differ from Node's. */
export function patchBuiltins(
  builtins: Builtins,
  { permissions, withoutKernel, glibc }: Greeting,
): void {
  // Deno forbids this in a Worker, but ours has the process to itself.
  builtins.patch("process", (process) => process.chdir = Deno.chdir);
  builtins.patch("fs", (fs) => keepFileModes(fs, builtins));
  if (permissions === "inherit") return;
  builtins.patch("child_process", reportRefusedPrograms);
  if (glibc) builtins.patch("process", (process) => reportOnlyLibc(process, glibc));
  if (withoutKernel) return;
  builtins.patch("fs", answerSystemProbes);
  builtins.patch("fs", (fs) => globFromPrefix(fs, builtins));
  builtins.patch("fs", (fs) => replaceCopy(fs, builtins));
}
