import type { Interpreter } from "../../runners/runner.ts";
import { Failure } from "../errors/failure.ts";
import { lookUp } from "./cache.ts";
import { install, type Installed, type InstallRequest } from "./mod.ts";

/** Installs for the first interpreter that can have the packages. If none can, the first says why. */
export async function installForAny(
  interpreters: AsyncGenerator<Interpreter, undefined>,
  request: Omit<InstallRequest, "interpreter">,
): Promise<Installed & { interpreter: Interpreter }> {
  const first = { ...request, interpreter: (await interpreters.next()).value! };
  const others = async (): Promise<InstallRequest[]> =>
    (await Array.fromAsync(interpreters)).map((interpreter) => ({ ...request, interpreter }));
  const all = lookUp(first) ? [first] : [first, ...await others()];
  // An install that is there already spares a stored tool the attempts that failed before it.
  const cached = all.find(lookUp);
  let failure: Failure | undefined;
  // Building from source is the last resort, as it is slow and needs a compiler.
  const withWheels = all.length > 1 ? all.map((one) => ({ ...one, wheelsOnly: true })) : [];
  for (const attempt of cached ? [cached] : [...withWheels, first]) {
    try {
      return { ...await install(attempt), interpreter: attempt.interpreter };
    } catch (error) {
      if (!(error instanceof Failure) || request.signal?.aborted) throw error;
      failure = error;
    }
  }
  throw failure;
}
