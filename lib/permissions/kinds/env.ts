import { checkVariable } from "../../secrets/names.ts";
import type { PermissionKind } from "../kind.ts";

export const env = {
  field: { takes: "list", help: "Names of variables and secrets" },
  flag: { list: "NAMES", help: "Approve these variables and secrets, or any" },
  gravity: 80,
  bindsCode: true,
  verb: "use secret",
  check: (name) => checkVariable(name),
  // Only a flag can end in `*`, because `check` refuses such a name in an entry.
  covers: (granted, asked) =>
    granted.value.endsWith("*") && asked.value.startsWith(granted.value.slice(0, -1)),
  describe: (name) => `use the secret or variable ${name}`,
  access(names, { variable }) {
    const values = names.map((name) => [name, variable(name)]);
    return { env: Object.fromEntries(values.filter(([, value]) => value !== undefined)) };
  },
} as const satisfies PermissionKind;
