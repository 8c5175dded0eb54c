import { writeCodeFiles } from "../../runners/interpreter/code_folder.ts";
import type { BoundSecret } from "../network/binding.ts";
import { Interceptor } from "../network/interception/interceptor.ts";
import { certificates, trustOnly } from "../sandbox/network_environment.ts";
import type { Launch } from "../sandbox/sandbox.ts";
import { codeFolderOf } from "../sandbox/scratch.ts";

const AUTHORITIES = ".toolkiln-authorities.pem";

/** Gives a confined worker an interceptor of its own, and has its programs trust that one. */
export async function withBoundSecrets(launch: Launch, secrets: BoundSecret[]): Promise<Launch> {
  const interceptor = await Interceptor.create(secrets, certificates(launch.policy).read);
  const folder = codeFolderOf(launch.scratch);
  writeCodeFiles(folder, { [AUTHORITIES]: interceptor.certificates });
  const file = `${folder}/${AUTHORITIES}`;
  return {
    ...launch,
    env: { ...launch.env, ...trustOnly(file) },
    runtimeFiles: [...launch.runtimeFiles ?? [], file],
    interceptor,
  };
}
