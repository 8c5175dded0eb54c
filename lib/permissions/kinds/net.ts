import { isWildcard, netCovers, parseNetScope } from "../../network/scopes.ts";
import type { PermissionKind } from "../kind.ts";

export const net = {
  field: { takes: "list", help: "host, host:port or *.domain" },
  flag: { list: "HOSTS", help: "Approve reaching these hosts, or any" },
  gravity: 60,
  verb: "connect to",
  parse(scope) {
    parseNetScope(scope);
    return scope;
  },
  covers(granted, asked) {
    if (!netCovers(granted.value, asked.value)) return false;
    // As in Deno, a flag's `*.domain` lets a tool name any host in that domain.
    if (granted.standing && granted.value.startsWith("*.")) return true;
    // A wildcard reaches only public addresses, while a named host may have a private one.
    return isWildcard(asked.value) || !isWildcard(granted.value);
  },
  describe: (host) =>
    host === "*" ? "connect to any public host (*)" : `connect to ${JSON.stringify(host)}`,
  access: (hosts) => ({ net: hosts }),
} as const satisfies PermissionKind;
