import type { Project } from "../project/project.ts";
import type { Context, Kiln } from "../kiln/kiln.ts";
import type { Flags } from "./arguments/flags.ts";
import { settingsFrom } from "./arguments/settings.ts";
import { ProgressBar } from "./terminal/progress.ts";

/** Opens the catalog that the flags choose, for the length of one command. */
export async function withKiln<T>(
  flags: Flags,
  work: (kiln: Kiln, project: Project) => T | Promise<T>,
): Promise<T> {
  const { project, options } = settingsFrom(flags, "user");
  // The help loads every command, and should not wait for the core.
  const { openKiln } = await import("../kiln/open.ts");
  const kiln = openKiln(project, options);
  try {
    return await work(kiln, project);
  } finally {
    await kiln.close();
  }
}

/** Runs a slow step. On a terminal it has a progress bar, and may ask the user for approval. */
export async function attended<T>(work: (context: Context) => Promise<T>): Promise<T> {
  const bar = new ProgressBar();
  const context: Context = { onProgress: (progress) => bar.show(progress) };
  // Some CI systems give a job a terminal at which nobody sits.
  if (hasUser() && !Deno.env.get("CI")) {
    context.ask = async (request) => {
      bar.clear();
      const { review } = await import("./views/review.ts");
      return await review([request]) ? "approved" : "declined";
    };
  }
  try {
    return await work(context);
  } finally {
    bar.clear();
  }
}

/** Whether someone can both see a question and type an answer. */
export function hasUser(): boolean {
  return Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
}
