import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Failure } from "../../../lib/errors/failure.ts";
import { install } from "../../../lib/packages/mod.ts";

/** Installs from npm into a scratch space, seeing none of this machine's settings. */
export function installNpm(space, specs, { env, ...options } = {}) {
  return install({
    registry: "npm",
    specs,
    interpreter: { path: Deno.execPath(), version: Deno.version.deno, read: [] },
    state: space.state,
    env: { ...space.env, ...env },
    ...options,
  });
}

/** The message of the `Failure` that an install must end in. */
export async function failureOf(installing) {
  const error = await installing.then(() => assert.fail("The install succeeded."), (e) => e);
  assert.ok(error instanceof Failure, error);
  return error.message;
}

export function writeFile(...parts) {
  const text = parts.pop();
  const path = join(...parts);
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text);
  return path;
}

export const namesIn = (...parts) =>
  [...Deno.readDirSync(join(...parts))].map((e) => e.name).sort();
