/** An expected failure. Its message says what failed and what to do, and is shown with no stack. */
export class Failure extends Error {}

/** Wrong usage, or a catalog or state folder that cannot be read: exit status 2. */
export class UsageFailure extends Failure {}

/** No tool has the name that was asked for. */
export class UnknownTool extends Failure {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
