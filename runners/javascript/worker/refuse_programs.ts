import type { Guard } from "./builtins.ts";

function refuse(program: unknown): never {
  throw new Deno.errors.NotCapable(`Requires run access to "${program}"`);
}

/** For a tool that may start no program. Deno's blocking calls would hide why they failed. */
export const refusePrograms: Guard = (name, exports) =>
  name !== "child_process" ? exports : Object.assign(exports, {
    spawnSync: (program: unknown) => refuse(program),
    execFileSync: (program: unknown) => refuse(program),
    execSync: () => refuse("sh"),
  });
