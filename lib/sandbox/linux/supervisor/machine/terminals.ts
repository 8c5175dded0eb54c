import { open } from "../../kernel/descriptors.ts";
import { Descriptor, statusAt } from "../../kernel/files.ts";
import { check, Errno, syscall } from "../../kernel/libc.ts";
import {
  ERROR,
  O_ACCMODE,
  O_CLOEXEC,
  O_NOCTTY,
  O_NONBLOCK,
  O_PATH,
  SYS,
} from "../../kernel/numbers.ts";
import { statFields } from "../../processes/status.ts";
import type { Notification } from "../notification.ts";

export const TERMINAL_PATH = /^\/dev\/(ptmx|tty|pts\/\d+)$/;

const TIOCGPTN = 0x80045430;
const PTS_MAJOR = 136;
/** The kernel has about 4,000 for all users together. */
const MAX_TERMINALS = 64;

/** The pseudo-terminals that a tree has made. It can open no other, such as the user's. */
export class Terminals {
  /** Each file is held open, because its name may go to someone else's terminal once it closes. */
  readonly #byPath = new Map<string, Descriptor>();

  open(call: Notification, path: string, flags: number): void {
    // If the server took one for its controlling terminal, the tool could send it signals.
    const safeFlags = flags & (O_ACCMODE | O_NONBLOCK) | O_NOCTTY;
    using file = path === "/dev/ptmx"
      ? this.#create(safeFlags)
      : this.#openOwn(path === "/dev/tty" ? controllingTerminal(call) : path, safeFlags);
    call.answerWithDescriptor(file.number, Boolean(flags & O_CLOEXEC));
  }

  close(): void {
    for (const held of this.#byPath.values()) held[Symbol.dispose]();
    this.#byPath.clear();
  }

  #create(flags: number): Descriptor {
    for (const [path, held] of this.#byPath) {
      if (statusAt({ folder: held.number, name: "" })!.links > 0) continue;
      held[Symbol.dispose]();
      this.#byPath.delete(path);
    }
    if (this.#byPath.size >= MAX_TERMINALS) throw new Errno(ERROR.ENOSPC);
    using stack = new DisposableStack();
    const master = stack.use(new Descriptor(open("/dev/ptmx", flags)));
    const index = new Int32Array(1);
    check(syscall(SYS.ioctl, master.number, TIOCGPTN, index));
    const path = `/dev/pts/${index[0]}`;
    this.#byPath.get(path)?.[Symbol.dispose]();
    this.#byPath.set(path, new Descriptor(open(path, O_PATH)));
    stack.move();
    return master;
  }

  #openOwn(path: string, flags: number): Descriptor {
    const held = this.#byPath.get(path);
    if (!held) throw new Errno(ERROR.EACCES);
    return new Descriptor(open(held.path, flags));
  }
}

/** To the server, /dev/tty would mean its own terminal. */
function controllingTerminal(call: Notification): string {
  const device = Number(statFields(call.thread)[4]);
  if ((device >> 8 & 0xfff) !== PTS_MAJOR) throw new Errno(ERROR.ENXIO);
  return `/dev/pts/${device & 0xff | device >>> 20 << 8}`;
}
