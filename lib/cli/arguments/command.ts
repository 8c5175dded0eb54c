import type { FlagName, Flags } from "./flags.ts";

/** What a command was given. */
export interface Invocation {
  operands: string[];
  flags: Flags;
  /** Every command, for those that describe the others. */
  commands: CommandTable;
}

export interface Command {
  /** The operands as the help shows them. One in brackets may be left out. */
  operands: string[];
  /** The command refuses further operands itself, because the usual error would repeat them. */
  hidesOperands?: boolean;
  summary: string;
  flags: FlagName[];
  examples: string[];
  /** Returns the exit status, or nothing on success. */
  run(invocation: Invocation): Promise<number | void> | number | void;
}

/** Loads each command by name, so that a run pays only for the one that it uses. */
export type CommandTable = Record<string, () => Promise<{ command: Command }>>;

export function loadAll(commands: CommandTable): Promise<[string, Command][]> {
  return Promise.all(
    Object.entries(commands).map(async ([name, load]) => [name, (await load()).command] as const),
  ) as Promise<[string, Command][]>;
}
