import { LineSplitter } from "../../../../lib/text/line_splitter.ts";
import { libcDescriptors } from "./descriptors.ts";
import { windowsPipes } from "./windows_pipes.ts";

const OUTPUT = 1;
const CHANNEL = 3;

/** The host's end of descriptor 3. The process ends when the server's end closes. */
export class Channel {
  readonly #descriptors = Deno.build.os === "windows" ? windowsPipes() : libcDescriptors();
  readonly #encoder = new TextEncoder();
  readonly #buffer = new Uint8Array(1 << 16);
  readonly #lines = new LineSplitter(Infinity);
  readonly #received: string[] = [];
  #reading?: Promise<void>;

  /** Blocks the thread, which spares the next line a hop through the thread pool. */
  async waitForLine(): Promise<string> {
    await this.#reading;
    while (this.#received.length === 0) {
      this.#receive(this.#descriptors.readSync(CHANNEL, this.#buffer));
    }
    return this.#received.shift()!;
  }

  /** Passes on lines while `wanted`, without blocking. Others are kept for `waitForLine`. */
  async forward(wanted: () => boolean, take: (line: string) => void): Promise<void> {
    while (wanted()) {
      if (this.#received.length > 0) take(this.#received.shift()!);
      else await (this.#reading ??= this.#read());
    }
  }

  send(kind: string, id: string, payload: string | number): void {
    this.#write(CHANNEL, `${kind} ${id} ${payload}\n`);
  }

  /** Writes the call's id to standard output, where the server looks for it. */
  markEndOfOutput(id: string): void {
    this.#write(OUTPUT, id);
  }

  async #read(): Promise<void> {
    this.#receive(await this.#descriptors.read(CHANNEL, this.#buffer));
    this.#reading = undefined;
  }

  #receive(count: number): void {
    if (count <= 0) Deno.exit(0);
    for (const line of this.#lines.push(this.#buffer.subarray(0, count))!) {
      this.#received.push(line);
    }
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
