import { Failure } from "../../../errors/failure.ts";
import { close, open } from "../kernel/descriptors.ts";
import { byPath, openWithoutLinks } from "../kernel/files.ts";
import { longs, must, syscall } from "../kernel/libc.ts";
import { ERROR, O_PATH, SYS } from "../kernel/numbers.ts";
import type { Step } from "./steps.ts";

export const TRUNCATE_SINCE = 3;
export const SCOPES_SINCE = 6;
const REFER_SINCE = 2;
const TCP_SINCE = 4;

const EXECUTE = 1 << 0;
const WRITE_FILE = 1 << 1;
const READ_FILE = 1 << 2;
const READ_DIR = 1 << 3;
/** MAKE_CHAR, MAKE_SOCK and MAKE_BLOCK. */
const MAKE_SPECIAL = 1 << 6 | 1 << 9 | 1 << 11;
const REFER = 1 << 13;
const TRUNCATE = 1 << 14;
const FIRST_RIGHTS = REFER - 1;
const FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;
const RIGHTS = {
  list: READ_DIR,
  read: READ_FILE | READ_DIR,
  run: READ_FILE | READ_DIR | EXECUTE,
  write: (FIRST_RIGHTS | REFER | TRUNCATE) & ~(EXECUTE | MAKE_SPECIAL),
};
const BIND_AND_CONNECT = 3;
const SOCKETS_AND_SIGNALS = 3;
const PATH_BENEATH = 1;

export interface Rule {
  path: string;
  access: keyof typeof RIGHTS;
  /** The path had no symlink when it was approved, so one that it has now is refused. */
  resolved?: boolean;
}

/** The version of Landlock that the kernel offers, or a negated error number. */
export function landlockAbi(): number {
  return syscall(SYS.landlock_create_ruleset, 0, 0, 1);
}

/** Returns the descriptor of a ruleset that allows only these rules. A missing path is skipped. */
export function makeRuleset(rules: Rule[], abi: number): number {
  const handled = FIRST_RIGHTS | (abi >= REFER_SINCE ? REFER : 0) |
    (abi >= TRUNCATE_SINCE ? TRUNCATE : 0);
  const attributes = longs(
    handled,
    abi >= TCP_SINCE ? BIND_AND_CONNECT : 0,
    abi >= SCOPES_SINCE ? SOCKETS_AND_SIGNALS : 0,
  );
  const ruleset = must(syscall(SYS.landlock_create_ruleset, attributes, 24, 0), "make a ruleset");
  try {
    for (const rule of rules) addRule(ruleset, rule, RIGHTS[rule.access] & handled);
    return ruleset;
  } catch (error) {
    close(ruleset);
    throw error;
  }
}

/**
 * Lets the process that takes these steps read its own memory map and size. Deno cannot start
 * without the map, and no other process's part of /proc may be opened up with it.
 */
export function allowOwnProc(ruleset: number): Step[] {
  return ["maps", "statm"].flatMap((name): Step[] => [
    // A step cannot use another step's result. Closing descriptor 0 makes `open` return that
    // number.
    ["close", 0],
    ["open", `/proc/self/${name}`, O_PATH],
    ["syscall", SYS.landlock_add_rule, ruleset, PATH_BENEATH, longs(READ_FILE, 0), 0],
  ]);
}

function addRule(ruleset: number, { path, resolved }: Rule, rights: number): void {
  const file = resolved ? openWithoutLinks(byPath(path), O_PATH) : open(path, O_PATH);
  if (resolved && file === -ERROR.ELOOP) {
    throw new Failure(
      `${path} became a symlink after its scope was checked. Call the tool again.`,
      { code: "conflict" },
    );
  }
  if (file < 0) return;
  const add = (allowed: number): number =>
    syscall(SYS.landlock_add_rule, ruleset, PATH_BENEATH, longs(allowed, file), 0);
  // The kernel refuses folder rights on a file, so trying them first saves a `stat`.
  let result = add(rights);
  if (result === -ERROR.EINVAL) result = add(rights & FILE_RIGHTS);
  close(file);
  must(result, `allow ${path}`);
}
