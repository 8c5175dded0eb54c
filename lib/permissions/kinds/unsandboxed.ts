import type { PermissionKind } from "../kind.ts";

export const unsandboxed = {
  field: { takes: "switch", help: "Last resort: the user's full access" },
  flag: { help: "Approve tools that ask for your full access" },
  gravity: 100,
  bindsCode: true,
  verb: "run UNSANDBOXED, with your full access",
  describe: () => "run UNSANDBOXED, with your full access to every file, program and network",
  access: (_values, { project }) => ({ unsandboxed: true, home: project.home }),
} as const satisfies PermissionKind;
