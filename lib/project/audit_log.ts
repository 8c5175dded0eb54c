import { join } from "node:path";
import { makePrivateFolder } from "../state/folder.ts";
import { diskBlobStore } from "../state/blob_store.ts";

/** One line of the log. It never holds an argument, a result or a secret. */
export interface LogEvent {
  /** The time, in ISO 8601. */
  at: string;
  event: string;
  tool: string;
  detail?: string;
}

/** Calls have a file of their own, so that a flood of them cannot push an approval out. */
const FILES = { changes: "changes.log", calls: "calls.log" };
/** A file is rotated at this size, and one older file is kept. */
const FILE_BYTES = 512 * 1024;
const GATHER_MS = 25;

export class AuditLog {
  readonly #folder: string;
  #calls: LogEvent[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  constructor(folder: string) {
    this.#folder = folder;
  }

  change(event: string, tool: string, detail?: string): void {
    this.#append(FILES.changes, [eventNow(event, tool, detail)]);
  }

  /** The event is written a moment later, so that the reply does not wait for it. */
  call(event: string, tool: string, detail?: string): void {
    this.#calls.push(eventNow(event, tool, detail));
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** Returns the function that records how a call ended, and how long it took. */
  startCall(tool: string): (ending: "ok" | "failed" | "not run") => void {
    const began = performance.now();
    return (ending) =>
      this.call("called", tool, `${ending}, ${Math.round(performance.now() - began)} ms`);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#calls.length > 0) this.#append(FILES.calls, this.#calls.splice(0));
  }

  /** Returns the events, oldest first. */
  read(): LogEvent[] {
    this.flush();
    const blobs = diskBlobStore(this.#folder);
    return Object.values(FILES)
      .flatMap((name) => `${blobs.read(`${name}.1`) ?? ""}${blobs.read(name) ?? ""}`.split("\n"))
      .flatMap(parseLine)
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }

  #append(name: string, events: LogEvent[]): void {
    const path = join(this.#folder, name);
    // The newline comes first, so that a line that a full disk cut short does not spoil the next.
    const text = events.map((event) => `\n${JSON.stringify(event)}`).join("");
    try {
      makePrivateFolder(this.#folder);
      Deno.writeTextFileSync(path, text, { append: true, mode: 0o600 });
      if (Deno.statSync(path).size > FILE_BYTES) Deno.renameSync(path, `${path}.1`);
    } catch {
      // A full or read-only disk must not fail the work that was being recorded.
    }
  }
}

function eventNow(event: string, tool: string, detail?: string): LogEvent {
  return { at: new Date().toISOString(), event, tool, detail: detail?.slice(0, 2_000) };
}

function parseLine(line: string): LogEvent[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}
