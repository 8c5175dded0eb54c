import type { PermissionKind } from "./kind.ts";
import { env } from "./kinds/env.ts";
import { install } from "./kinds/install.ts";
import { listen } from "./kinds/listen.ts";
import { net } from "./kinds/net.ts";
import { read } from "./kinds/read.ts";
import { run } from "./kinds/run.ts";
import { source } from "./kinds/source.ts";
import { tools } from "./kinds/tools.ts";
import { unsandboxed } from "./kinds/unsandboxed.ts";
import { write } from "./kinds/write.ts";

/** A new kind of permission is a file in `kinds/` and a name here. The rest is derived. */
const TABLE = { read, write, net, listen, env, run, tools, install, unsandboxed, source };

type Table = typeof TABLE;
type NamesWith<Part> = { [K in KindName]: Table[K] extends Part ? K : never }[KindName];

export type KindName = keyof Table;
export type ListKind = NamesWith<{ field: { takes: "list" } }>;
export type SwitchKind = NamesWith<{ field: { takes: "switch" } }>;
export type FlagKind = NamesWith<{ flag: object }>;

/** The `permissions` of an entry. */
export type Permissions = { [K in ListKind]?: string[] } & { [K in SwitchKind]?: boolean };

export const KINDS: Record<KindName, PermissionKind> = TABLE;

export const KIND_NAMES = Object.keys(TABLE) as KindName[];

/** The kinds that an entry declares under `permissions`. */
export const DECLARED_KINDS = KIND_NAMES.filter((name): name is ListKind | SwitchKind =>
  KINDS[name].field !== undefined
);

/** The kinds that have an `--allow-KIND` flag. */
export const FLAG_KINDS = KIND_NAMES.filter((name): name is FlagKind =>
  KINDS[name].flag !== undefined
);
