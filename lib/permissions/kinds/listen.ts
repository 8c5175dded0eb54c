import { Failure } from "../../errors/failure.ts";
import type { PermissionKind } from "../kind.ts";

export const listen = {
  field: { takes: "switch", help: "Serve on localhost, as tests do" },
  flag: { help: "Approve listening on the loopback" },
  gravity: 30,
  verb: "listen on localhost",
  describe: () => "listen on localhost, where any program on this machine can connect to it",
  access(_values, { unsandboxed }) {
    if (Deno.build.os === "linux" || unsandboxed) return { listen: true };
    throw new Failure(
      'Only Linux can keep a tool with "listen" away from other local ports and from the network. ' +
        'On this system it needs "unsandboxed", which asks the user for their full access.',
      { code: "unavailable" },
    );
  },
} as const satisfies PermissionKind;
