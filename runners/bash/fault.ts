import { tailOf } from "../../lib/text/clip.ts";
import type { Fault } from "../wire.ts";
import type { Linked } from "./link.ts";
import { refusalOf } from "./refusal.ts";
import { Listing } from "./traceback.ts";

export interface Ending {
  status: number;
  /** The fields of the last `__kiln_note`. */
  note: string[];
  logs: string;
}

/** Those that have the same number on Linux and macOS. */
const SIGNALS: Record<number, string> = {
  1: "HUP",
  2: "INT",
  3: "QUIT",
  6: "ABRT",
  9: "KILL",
  11: "SEGV",
  13: "PIPE",
  14: "ALRM",
  15: "TERM",
};
const ITEM = "\x1d";

export function faultOf({ status, note, logs }: Ending, files: Linked[]): Fault {
  // A note with another status is of a failure that the script got past.
  const [, numbers = "", sources = "", cwd, command] = Number(note[0]) === status ? note : [];
  const locations = sources.split(ITEM);
  const frames = (numbers ? numbers.split(ITEM) : [])
    .map((line, depth) => ({ location: locations[depth], line: Number(line) }));
  const listing = new Listing(files);

  const stderr = tailOf(logs.trimEnd(), 1_000).split("\n").slice(-5).join("\n");
  const signal = SIGNALS[status - 128];
  let message = `The script failed with exit status ${status}`;
  if (signal) message += ` (signal SIG${signal})`;
  message += stderr ? `: ${stderr}` : ".";
  if (/: x(m|re)alloc: .*cannot allocate/.test(stderr)) {
    message += `\nIt ran out of memory. If it needs more, raise "memory_mb" with edit_tool.`;
  }
  return {
    type: "CommandFailed",
    message,
    traceback: listing.traceback({ frames, command, said: stderr.split("\n").at(-1)! }),
    refusal: refusalOf({ stderr, status, cwd, command, listing }),
  };
}
