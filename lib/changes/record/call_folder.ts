import { makePacer } from "../../concurrency/pace.ts";
import { readAt, writeAt } from "../../sandbox/linux/kernel/file_content.ts";
import { byPath, type Descriptor, openAt, statusAt } from "../../sandbox/linux/kernel/files.ts";
import { longs, syscall } from "../../sandbox/linux/kernel/libc.ts";
import { O_CREAT, O_RDWR, SYS } from "../../sandbox/linux/kernel/numbers.ts";
import { ChangeSet, type Extent, type LogRecord } from "./change_set.ts";

const CHUNK_BYTES = 1024 * 1024;
const [LOCK_EX, LOCK_NB] = [2, 4];
const encoder = new TextEncoder();

/**
 * One call's folder in the journal. `log` has a line of JSON for each record, and `content` has the
 * saved bytes of every file, one after another. Both only grow, so a kill can cost at most a last,
 * partial line, which is about a change that was not yet made.
 */
export class CallFolder {
  readonly changes = new ChangeSet();
  readonly path: string;
  readonly #log: Descriptor;
  readonly #content: Descriptor;
  #logBytes = 0;
  #contentBytes: number;

  constructor(path: string) {
    using opened = new DisposableStack();
    const open = (name: string): Descriptor =>
      opened.use(openAt(byPath(`${path}/${name}`), O_RDWR | O_CREAT, 0o600));
    this.path = path;
    this.#log = open("log");
    this.#content = open("content");
    this.#contentBytes = statusAt({ folder: this.#content.number, name: "" })!.size;
    opened.move();
  }

  get bytes(): number {
    return this.#logBytes + this.#contentBytes;
  }

  get contentBytes(): number {
    return this.#contentBytes;
  }

  /** The last time at which the call is known to have been running, in microseconds. */
  get aliveUntil(): number {
    return statusAt({ folder: this.#log.number, name: "" })!.modified;
  }

  /** The kernel holds this lock until the folder is closed, or its process ends. */
  tryLock(): boolean {
    return syscall(SYS.flock, this.#log.number, LOCK_EX | LOCK_NB) === 0;
  }

  /** Sets `aliveUntil` to `ms` from now. That needs no room on the disk. */
  keepAliveFor(ms: number): void {
    const until = Math.ceil(Date.now() + ms);
    const time = [Math.floor(until / 1000), until % 1000 * 1e6];
    syscall(SYS.utimensat, this.#log.number, 0, longs(...time, ...time), 0);
  }

  async readLog(): Promise<void> {
    const pace = makePacer();
    const log = await Deno.readFile(`${this.path}/log`);
    const decoder = new TextDecoder();
    for (let end; (end = log.indexOf(0x0a, this.#logBytes)) >= 0; this.#logBytes = end + 1) {
      this.changes.apply(JSON.parse(decoder.decode(log.subarray(this.#logBytes, end))));
      await pace();
    }
  }

  /** Throws if the disk is full. A partial line is then written over by the next one. */
  append(record: LogRecord): void {
    const line = encoder.encode(`${JSON.stringify(record)}\n`);
    writeAt(this.#log.number, this.#logBytes, line);
    this.#logBytes += line.length;
    this.changes.apply(record);
  }

  store(content: Uint8Array<ArrayBuffer>): Extent {
    writeAt(this.#content.number, this.#contentBytes, content);
    this.#contentBytes += content.length;
    return [this.#contentBytes - content.length, content.length];
  }

  async storeFile(file: number, length: number): Promise<Extent> {
    const offset = this.#contentBytes;
    try {
      const stored = await copy([file, 0], [this.#content.number, offset], length);
      this.#contentBytes += stored;
      return [offset, stored];
    } catch (error) {
      // The half that fitted would keep the disk full.
      syscall(SYS.ftruncate, this.#content.number, offset);
      throw error;
    }
  }

  read([offset, length]: Extent): Uint8Array<ArrayBuffer> {
    return readAt(this.#content.number, offset, length);
  }

  async restoreInto(file: number, [offset, length]: Extent): Promise<void> {
    const copied = await copy([this.#content.number, offset], [file, 0], length);
    if (copied < length) throw new Error(`${this.path}/content is shorter than its log says`);
  }

  [Symbol.dispose](): void {
    for (const file of [this.#log, this.#content]) file[Symbol.dispose]();
  }
}

type Position = [file: number, offset: number];

/** Copies up to `length` bytes without holding up the event loop, and returns how many it found. */
export async function copy(from: Position, to: Position, length: number): Promise<number> {
  const pace = makePacer();
  let done = 0;
  while (done < length) {
    const chunk = readAt(from[0], from[1] + done, Math.min(CHUNK_BYTES, length - done));
    if (chunk.length === 0) break;
    writeAt(to[0], to[1] + done, chunk);
    done += chunk.length;
    await pace();
  }
  return done;
}
