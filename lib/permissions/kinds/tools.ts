import type { PermissionKind } from "../kind.ts";

export const tools = {
  field: { takes: "list", help: "Tools that it calls" },
  gravity: 10,
  verb: "call",
  // The user approves what the called tool can do, which its caller claims as well.
  needsApproval: () => false,
  describe: (name) => `call the tool ${JSON.stringify(name)}`,
} as const satisfies PermissionKind;
