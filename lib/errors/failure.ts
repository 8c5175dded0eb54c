import type { Remedy } from "./remedy.ts";

/** The kind of a failure. Code that must tell failures apart reads this, and never the message. */
export type FailureCode =
  /** What was sent is wrong: an entry, a source, a schema or an argument. */
  | "invalid"
  /** The command line is wrong, or the catalog or the state folder cannot be used. */
  | "usage"
  | "unknown_tool"
  /** The tool is pending or invalid, or lacks a permission. */
  | "not_allowed"
  /** Something else changed or holds the same thing. */
  | "conflict"
  | "over_limit"
  | "cancelled"
  /** The machine lacks something, such as an interpreter, a package, a sandbox or disk space. */
  | "unavailable";

export interface FailureOptions extends ErrorOptions {
  /** The default is `invalid`. */
  code?: FailureCode;
  remedies?: Remedy[];
}

/**
 * An expected failure, which is shown without a stack. Its message says what failed and what was
 * found. A next step that differs between MCP and the command line goes in `remedies`.
 */
export class Failure extends Error {
  readonly code: FailureCode;
  readonly remedies: Remedy[];

  constructor(message: string, { code = "invalid", remedies = [], ...rest }: FailureOptions = {}) {
    super(message, rest);
    this.code = code;
    this.remedies = remedies;
  }
}

/** A failure with the code `usage`. */
export class UsageFailure extends Failure {
  constructor(message: string) {
    super(message, { code: "usage" });
  }
}

/** A failure with the code `unknown_tool`. */
export class UnknownTool extends Failure {
  /** The stored tool whose name is closest, if one is close. The message already suggests it. */
  readonly nearest?: string;

  constructor(message: string, nearest?: string) {
    super(message, { code: "unknown_tool" });
    this.nearest = nearest;
  }
}

export function cancelled(): Failure {
  return new Failure("The call was cancelled.", { code: "cancelled" });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns what `work` gives, or the `Failure` that it throws. Any other error is thrown on. */
export function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
