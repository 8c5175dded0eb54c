import type { PermissionKind } from "../kind.ts";

/** Installing one of an entry's `dependencies`. A value is a registry, a space and a spec. */
export const install = {
  flag: { help: "Approve installing dependencies" },
  gravity: 20,
  verb: "install",
  display: (value) => value.slice(value.indexOf(" ") + 1),
  describe: (value) => `have a package downloaded and installed from ${value.replace(" ", ": ")}`,
} as const satisfies PermissionKind;
