import { delay } from "../../../../concurrency/delay.ts";
import { type At, byPath, openAt, statusAt } from "../../kernel/files.ts";
import { check, cString, Errno, syscall } from "../../kernel/libc.ts";
import { AF_UNIX, AT_FDCWD, ERROR, O_PATH, SYS } from "../../kernel/numbers.ts";
import { decodePath } from "../../kernel/path_bytes.ts";
import { withFileLock } from "../../scopes/lock.ts";
import type { SupervisedTree } from "../family.ts";
import type { Notification } from "../notification.ts";
import { type Location, resolvePath } from "../resolve.ts";
import type { OwnListeners } from "./listeners.ts";
import { makeSocket, ToolSocket } from "./socket.ts";

const MAX_ADDRESS_BYTES = 110;
const FULL_QUEUE_MS = 5;

/**
 * A tree's Unix sockets. It may connect to those on which it listens itself, and to those that a
 * scope names. A socket is known by its file, so no link or rename can pass one off as another.
 */
export class UnixSockets {
  readonly #tree: SupervisedTree;
  readonly #listeners: OwnListeners;

  constructor(tree: SupervisedTree, listeners: OwnListeners) {
    this.#tree = tree;
    this.#listeners = listeners;
  }

  bind(call: Notification, address: Uint8Array): Promise<number> {
    const { files } = this.#tree;
    return withFileLock(async () => {
      const replaced = new ToolSocket(call);
      using at = this.#resolve(call, address, false);
      const existing = statusAt(at);
      if (existing && (!isAbstract(address) || this.#listeners.isOpenAt(existing.id))) {
        return -ERROR.EADDRINUSE;
      }
      files.authorize(at.path, "put_link");
      // An abstract name is free again as soon as its socket is closed.
      if (existing) syscall(SYS.unlinkat, at.folder, at.name, 0);
      await files.record(at.path, { losesContent: false });
      using socket = makeSocket(AF_UNIX);
      this.#bindAt(socket.number, at);
      this.#listeners.add(statusAt(at)!.id, socket.number, replaced);
      return 0;
    });
  }

  async connect(call: Notification, address: Uint8Array): Promise<number> {
    const { launch, listener } = this.#tree;
    using at = this.#resolve(call, address, true);
    if (isAbstract(address) && !statusAt(at)) return -ERROR.ECONNREFUSED;
    using file = openAt(at, O_PATH);
    const { id, kind } = statusAt({ folder: file.number, name: "" })!;
    if (kind !== "other") return -ERROR.ECONNREFUSED;
    if (!this.#listeners.isOpenAt(id) && !launch.policy.sockets?.includes(at.path)) {
      if (this.#tree.files.isPrivate(at.path)) return -ERROR.ECONNREFUSED;
      listener.refused({ permission: "net", value: `unix:${at.path}` });
      return -ERROR.EACCES;
    }
    const replaced = new ToolSocket(call);
    using socket = makeSocket(AF_UNIX);
    while (true) {
      const result = callWithPath(SYS.connect, socket.number, file.path);
      if (result === 0) replaced.replaceWith(socket.number);
      if (result !== -ERROR.EAGAIN || !replaced.blocks) return result;
      // The listener's queue is full. The server cannot block as the tool's own call would.
      await delay(FULL_QUEUE_MS);
      call.confirm();
    }
  }

  /** Any local program could reach an abstract name, so each stands for a file in the scratch folder. */
  #resolve(call: Notification, address: Uint8Array, follow: boolean): Location {
    const name = address.subarray(2);
    if (name.length === 0) throw new Errno(ERROR.EINVAL);
    const path = isAbstract(address)
      ? `${this.#tree.launch.scratch}/.abstract-${name.toHex()}`
      : decodePath(name.subarray(0, name.includes(0) ? name.indexOf(0) : undefined));
    return resolvePath(call, { path, follow }, this.#tree.processes);
  }

  /**
   * `bind` takes only a path, and programs read that path back in order to connect to it. The tool
   * could swap any folder for a symlink meanwhile, except the scratch folder itself. So the socket
   * is bound there, and gets the name that was asked for as a hard link.
   */
  #bindAt(socket: number, at: At & { path: string }): void {
    const { scratch } = this.#tree.launch;
    const isDirect = at.path === `${scratch}/${at.name}`;
    const first = isDirect ? at.path : `${scratch}/.socket-${crypto.randomUUID().slice(0, 8)}`;
    const device = (file: At): string => statusAt(file)!.id.split(".", 2).join();
    const canLink = device(byPath(scratch)) === device({ folder: at.folder, name: "" });
    if (!canLink || !fitsAddress(first)) {
      return void check(callWithPath(SYS.bind, socket, `/proc/self/fd/${at.folder}/${at.name}`));
    }
    check(callWithPath(SYS.bind, socket, first));
    if (!isDirect) check(syscall(SYS.linkat, AT_FDCWD, first, at.folder, at.name, 0));
  }
}

function isAbstract(address: Uint8Array): boolean {
  return address[2] === 0;
}

function fitsAddress(path: string): boolean {
  return 2 + cString(path).length <= MAX_ADDRESS_BYTES;
}

function callWithPath(number: number, socket: number, path: string): number {
  if (!fitsAddress(path)) return -ERROR.ENAMETOOLONG;
  const address = Uint8Array.of(AF_UNIX, 0, ...cString(path));
  return syscall(number, socket, address, address.length);
}
