import type { Launch, Listener } from "../../sandbox.ts";
import type { CallName } from "../kernel/numbers.ts";
import type { ProcessTracker } from "../processes/tracker.ts";
import type { ScopedFiles } from "../scopes/scoped_files.ts";
import type { Notification } from "./notification.ts";

/** What the handlers know of the tree that they serve. */
export interface SupervisedTree {
  launch: Launch;
  listener: Listener;
  processes: ProcessTracker;
  files: ScopedFiles;
}

/**
 * A call's result, or a negated error number. A handler that has answered through the notification
 * itself returns nothing. One that throws an `Errno` answers with that error.
 */
export type Answer = number | void;

export type Handler = (call: Notification) => Answer | Promise<Answer>;

/** The handlers for a family of related system calls, made anew for each tree. */
export interface CallFamily {
  handlers: Partial<Record<CallName, Handler>>;
  /** Frees what the handlers hold, once the tree has ended. */
  close?(): void | Promise<void>;
}
