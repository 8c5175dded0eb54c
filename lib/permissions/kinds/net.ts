import { isWildcard, netCovers, parseNetScope } from "../../network/scopes.ts";
import type { PermissionKind } from "../kind.ts";
import { PATH_SCOPE } from "../path_scope.ts";
import { givesFullAccess, socketPathOf, socketScope } from "../unix_socket.ts";

export const net = {
  field: { takes: "list", help: "host, host:port, *.domain or unix:PATH" },
  flag: { list: "HOSTS", help: "Approve reaching these hosts, or any" },
  gravity: 60,
  verb: "connect to",
  parse(scope, project) {
    const path = socketPathOf(scope);
    if (path) return socketScope(PATH_SCOPE.parse(path, project));
    parseNetScope(scope);
    return scope;
  },
  check(scope, value, protectedPaths) {
    const path = socketPathOf(value);
    if (path) protectedPaths.check("read", socketPathOf(scope)!, path);
  },
  warning: (value) => givesFullAccess(value) ? "which gives it your FULL ACCESS" : undefined,
  covers(granted, asked) {
    if (socketPathOf(granted.value) || socketPathOf(asked.value)) return false;
    if (!netCovers(granted.value, asked.value)) return false;
    // As in Deno, a flag's `*.domain` lets a tool name any host in that domain.
    if (granted.standing && granted.value.startsWith("*.")) return true;
    // A wildcard reaches only public addresses, while a named host may have a private one.
    return isWildcard(asked.value) || !isWildcard(granted.value);
  },
  display(value, project) {
    const path = socketPathOf(value);
    return path ? socketScope(PATH_SCOPE.display(path, project)) : value;
  },
  describe: (host) =>
    host === "*" ? "connect to any public host (*)" : `connect to ${JSON.stringify(host)}`,
  access: (values) => ({
    net: values.filter((value) => !socketPathOf(value)),
    sockets: values.flatMap((value) => socketPathOf(value) ?? []),
  }),
} as const satisfies PermissionKind;
