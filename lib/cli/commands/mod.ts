import type { CommandTable } from "../arguments/command.ts";

/** The commands, in the order of the help. */
export const COMMANDS: CommandTable = {
  serve: () => import("./serve.ts"),
  install: () => import("./install.ts"),
  doctor: () => import("./doctor.ts"),
  list: () => import("./list.ts"),
  show: () => import("./show.ts"),
  call: () => import("./call.ts"),
  run: () => import("./run.ts"),
  add: () => import("./add.ts"),
  remove: () => import("./remove.ts"),
  test: () => import("./test.ts"),
  changes: () => import("./changes.ts"),
  diff: () => import("./diff.ts"),
  undo: () => import("./undo.ts"),
  history: () => import("./history.ts"),
  restore: () => import("./restore.ts"),
  import: () => import("./import.ts"),
  approve: () => import("./approve.ts"),
  allow: () => import("./allow.ts"),
  revoke: () => import("./revoke.ts"),
  secret: () => import("./secret.ts"),
  server: () => import("./server.ts"),
  log: () => import("./log.ts"),
  completions: () => import("./completions.ts"),
  help: () => import("./help.ts"),
};
