import type { Project } from "../project/project.ts";
import { programPath } from "../sandbox/programs.ts";
import { capture } from "./capture.ts";
import { findKeychain } from "./keychain.ts";
import { checkValue, type Source } from "./secret.ts";

/** Asks the keychain, or runs the user's command. */
export async function fetchValue(source: Source, { root, home }: Project): Promise<string> {
  if ("value" in source) return source.value;
  if ("keychain" in source) {
    return await findKeychain(root, source.keychain).read(source.keychain.id);
  }
  // The command runs unconfined, so it must not pick up a program or a setting that a tool wrote.
  const options = { shell: true, cwd: home, env: { PATH: programPath(root) } };
  return checkValue((await capture(source.command, [], options)).replace(/[\r\n]+$/, ""));
}
