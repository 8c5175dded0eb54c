import type { Project } from "../project/project.ts";
import type { KilnOptions } from "../kiln/kiln.ts";

/** What the command line decides for a server. */
export interface Settings {
  project: Project;
  options: KilnOptions;
  /** `tools/list` holds at most this many custom tools. */
  listLimit: number;
  /** Input schemas are listed as written, not in the form that every client takes. */
  exactSchemas: boolean;
}
