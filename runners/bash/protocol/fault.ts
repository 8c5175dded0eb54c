import { commandFailure } from "../../printed_result.ts";
import type { Fault } from "../../wire.ts";
import type { LinkedFile } from "../link.ts";
import { findRefusal } from "./refusal.ts";
import { Listing } from "./traceback.ts";

export interface FailedRun {
  status: number;
  /** The fields of the last `__kiln_note`. */
  note: string[];
  stdout: string;
  logs: string;
}

/** The signals that have the same number on Linux and macOS. */
const SIGNALS: Record<number, string> = {
  1: "SIGHUP",
  2: "SIGINT",
  3: "SIGQUIT",
  6: "SIGABRT",
  9: "SIGKILL",
  11: "SIGSEGV",
  13: "SIGPIPE",
  14: "SIGALRM",
  15: "SIGTERM",
};
/** Separates the items of a list within a note. */
const ITEM = "\x1d";

export function describeFailure(run: FailedRun, files: LinkedFile[]): Fault {
  const { status, note, stdout, logs } = run;
  // A note with another status is of a failure that the script got past.
  const [, numbers = "", sources = "", cwd, command] = Number(note[0]) === status ? note : [];
  const locations = sources.split(ITEM);
  const frames = (numbers ? numbers.split(ITEM) : [])
    .map((line, depth) => ({ location: locations[depth], line: Number(line) }));
  const listing = new Listing(files);

  const lastLines = logs.trimEnd().split("\n").slice(-5).map((line) => line.slice(-1_000));
  const stderr = lastLines.join("\n");
  const signal = SIGNALS[status - 128];
  const summary = `The script failed with exit status ${status}${signal ? ` (${signal})` : ""}.`;
  const outOfMemory = /: x(m|re)alloc: .*cannot allocate/.test(stderr);
  return {
    ...commandFailure(outOfMemory ? `${summary} It ran out of memory.` : summary, stdout),
    traceback: listing.traceback({ frames, command, lastError: lastLines.at(-1)! }),
    refusal: findRefusal({ stderr, status, cwd, command, listing }),
    remedies: outOfMemory ? [{ action: "raise_limit", field: "memory_mb" }] : undefined,
  };
}
