import { writeCodeFiles } from "../../runners/interpreter/code_folder.ts";
import { Failure } from "../errors/failure.ts";
import type { BoundSecret } from "../network/binding.ts";
import { Interceptor } from "../network/interception/interceptor.ts";
import { certificates, trustOnly } from "../sandbox/network_environment.ts";
import type { Launch } from "../sandbox/sandbox.ts";
import { codeFolderOf } from "../sandbox/scratch.ts";

const AUTHORITIES = ".toolkiln-authorities.pem";

/** Gives a confined worker an interceptor of its own, and has its programs trust that one. */
export async function withBoundSecrets(launch: Launch, secrets: BoundSecret[]): Promise<Launch> {
  const interceptor = await Interceptor.create(secrets, certificates(launch.policy).read);
  if (launch.policy.listen && interceptor.bindsLoopback) {
    throw new Failure(
      'A tool with "listen" cannot use a secret that is bound to the loopback, because it could ' +
        "take the host's place and be sent the value.",
      { code: "not_allowed" },
    );
  }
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
