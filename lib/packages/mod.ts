import { Failure } from "../failure.ts";
import type { Installed, InstallRequest } from "./request.ts";

export { checkDependencies } from "./specs.ts";
export type { Installed, InstallRequest, Pins, Registry } from "./request.ts";

export function install(_request: InstallRequest): Promise<Installed> {
  return Promise.reject(new Failure("This build cannot install packages."));
}
