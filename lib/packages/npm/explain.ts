import { messageOf } from "../../errors/failure.ts";
import type { Pins } from "../request.ts";
import { HOW_TO_REPIN } from "../specs.ts";

/** The fields that npm's libraries put on their errors. */
export interface NpmError extends Error {
  code?: string;
  pkgid?: string;
  package?: string;
  wanted?: string;
  requiredBy?: string;
  edge?: { name: string; spec: string; from?: { name?: string; version?: string } };
  current?: { version?: string };
}

/** Says why an install failed, and what to do about it. */
export function explain(thrown: unknown, pins: Pins): string {
  const error = thrown as NpmError;
  const message = messageOf(thrown);
  const dependent = error.requiredBy?.split("node_modules/").at(-1);
  const chain = dependent && dependent !== "." ? ` (needed by ${dependent})` : "";
  switch (error.code) {
    case "E404":
      return `The registry has no package ${error.pkgid}${chain}. Check the name.`;
    case "ETARGET":
    case "ENOVERSIONS":
      return Object.hasOwn(pins, error.name)
        ? `${error.name} is pinned to ${pins[error.name]}, which the registry lacks or which ` +
          `does not satisfy "${error.wanted}"${chain}. ${HOW_TO_REPIN}`
        : `${message}${chain} Choose another version range.`;
    case "EALLOWGIT":
    case "EALLOWREMOTE":
    case "EALLOWFILE":
    case "EALLOWDIRECTORY":
    case "EUNSUPPORTEDPROTOCOL":
      return `${dependent ?? "A package"} depends on ${
        error.package ?? message.split(": ").at(-1)
      }, ` +
        `which is not in a registry. URL, Git, path and workspace dependencies are never ` +
        `fetched. Choose another package or version.`;
    case "ERESOLVE": {
      const { edge, current } = error;
      return `${edge?.from?.name ?? "The tool"} needs ${edge?.name}@${edge?.spec}, which ` +
        `conflicts with ${current?.version ?? "another"}. Choose versions that agree.`;
    }
    case "EBADPLATFORM":
      return `${error.pkgid} does not run on ${Deno.build.target}. Choose another package.`;
    case "EINVALIDTAGNAME":
      return `A version range is not valid; write it like "^1.2" or ">=1 <3". ${message}`;
    case "EINTEGRITY":
      return `A download does not match the registry's checksum: ${message}`;
    case "E401":
    case "E403":
      return `The registry refused access: ${message}. Ask the user to check ~/.npmrc.`;
    default:
      return message;
  }
}
