import type { Builtins } from "./builtins.ts";
export function closeRoutes(_builtins: Builtins): void {
  throw new Error("This system cannot confine the tool.");
}
