import { syscall } from "./libc.ts";
import { ERROR, F_SETFL, O_NONBLOCK, SYS } from "./numbers.ts";
import { READABLE, type Watch, watch, WRITABLE } from "./poller.ts";

const MSG_NOSIGNAL = 0x4000;
/** This many reads take more than a pipe or socket can hold. */
const LAST_READS = 64;
const buffer = new Uint8Array(256 * 1024);

/** The server's end of a tool's pipe or socket. */
export class Stream {
  readonly #descriptor: number;
  readonly #onData: (chunk: Uint8Array) => void;
  readonly #watch: Watch;
  #unsent: Uint8Array[] = [];
  #awaitsRoom = false;
  #open = true;

  constructor(descriptor: number, onData: (chunk: Uint8Array) => void) {
    this.#descriptor = descriptor;
    this.#onData = onData;
    syscall(SYS.fcntl, descriptor, F_SETFL, O_NONBLOCK);
    this.#watch = watch(descriptor, READABLE, (events) => {
      if (events & WRITABLE) this.#flush();
      if (events & ~WRITABLE) this.#read();
    });
  }

  send(data: Uint8Array): void {
    if (this.#open && this.#unsent.push(data) === 1) this.#flush();
  }

  /**
   * Delivers what is left, without waiting for an end of file that a stray writer could hold back.
   */
  drain(): void {
    for (let left = LAST_READS; left > 0 && this.#open && this.#read();) left--;
  }

  finish(): void {
    this.drain();
    this.#close();
  }

  #read(): boolean {
    const length = syscall(SYS.read, this.#descriptor, buffer, buffer.length);
    if (length > 0) this.#onData(buffer.slice(0, length));
    else if (length !== -ERROR.EAGAIN) this.#close();
    return length > 0;
  }

  #flush(): void {
    while (this.#unsent.length > 0) {
      const data = this.#unsent[0] as Uint8Array<ArrayBuffer>;
      const sent = syscall(SYS.sendto, this.#descriptor, data, data.length, MSG_NOSIGNAL);
      if (sent === -ERROR.EAGAIN) break;
      if (sent < 0) this.#unsent = [];
      else if (sent < data.length) this.#unsent[0] = data.subarray(sent);
      else this.#unsent.shift();
    }
    const awaitsRoom = this.#unsent.length > 0;
    if (awaitsRoom !== this.#awaitsRoom) this.#watch.change(READABLE | (awaitsRoom ? WRITABLE : 0));
    this.#awaitsRoom = awaitsRoom;
  }

  #close(): void {
    this.#open = false;
    this.#unsent = [];
    this.#watch.close();
  }
}
