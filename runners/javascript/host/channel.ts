import { LineSplitter } from "../../../lib/text/line_splitter.ts";
import { openDescriptors } from "./descriptors.ts";

const OUTPUT = 1;
const CHANNEL = 3;

/** The host's end of descriptor 3. The process ends when the server's end closes. */
export class Channel {
  readonly #descriptors = openDescriptors();
  readonly #encoder = new TextEncoder();
  readonly #buffer = new Uint8Array(1 << 16);
  readonly #lines = new LineSplitter(Infinity);
  readonly #heard: string[] = [];
  #reading?: Promise<void>;

  /** Blocks the thread, which spares the next line a hop through the thread pool. */
  async waitForLine(): Promise<string> {
    await this.#reading;
    while (this.#heard.length === 0) this.#hear(this.#descriptors.readSync(CHANNEL, this.#buffer));
    return this.#heard.shift()!;
  }

  /** Passes on lines while `wanted`, without blocking. Others are kept for `waitForLine`. */
  async forward(wanted: () => boolean, take: (line: string) => void): Promise<void> {
    while (wanted()) {
      if (this.#heard.length > 0) take(this.#heard.shift()!);
      else await (this.#reading ??= this.#read());
    }
  }

  send(kind: string, id: string, payload: string | number): void {
    this.#write(CHANNEL, `${kind} ${id} ${payload}\n`);
  }

  /** Marks where a call's output ends. */
  endOutput(id: string): void {
    this.#write(OUTPUT, id);
  }

  async #read(): Promise<void> {
    this.#hear(await this.#descriptors.read(CHANNEL, this.#buffer));
    this.#reading = undefined;
  }

  #hear(count: number): void {
    if (count <= 0) Deno.exit(0);
    for (const line of this.#lines.push(this.#buffer.subarray(0, count))!) this.#heard.push(line);
  }

  #write(fd: number, text: string): void {
    const bytes = this.#encoder.encode(text);
    for (let sent = 0; sent < bytes.length;) {
      const count = this.#descriptors.writeSync(fd, bytes.subarray(sent));
      if (count < 0) Deno.exit(1);
      sent += count;
    }
  }
}
