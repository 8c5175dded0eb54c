const { cwd, errors: { NotCapable } } = Deno;

/** The first frame of a stack that is in a file, if that file belongs to a package. */
const CALLED_BY_PACKAGE = /^(?:(?!file:)[^])*file:[^\n]*\/node_modules\//;

/**
 * Packages look around the system as they load, for signs of Docker or WSL, and count on
 * `existsSync` never to throw. For the tool's own code, and within the project, a refusal still
 * throws, because "no such file" would be a wrong answer there.
 */
export function answerSystemProbes(exports: object): void {
  const { existsSync } = exports as typeof import("node:fs");
  function answer(path: string): boolean {
    try {
      return existsSync(path);
    } catch (error) {
      const isOutside = `${path}`.startsWith("/") && !`${path}`.startsWith(`${cwd()}/`);
      const caller = { stack: "" };
      Error.captureStackTrace(caller, answer);
      const isProbe = error instanceof NotCapable && CALLED_BY_PACKAGE.test(caller.stack);
      if (isProbe && isOutside) return false;
      throw error;
    }
  }
  Object.assign(exports, { existsSync: answer });
}
