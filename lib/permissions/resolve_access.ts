import type { Access } from "./access.ts";
import { type Claim, declaredScopes } from "./claims.ts";
import type { AccessContext } from "./kind.ts";
import { KINDS, type Permissions } from "./kinds.ts";

/** What a worker may do, given its tool's own claims. The user has approved all of them. */
export function resolveAccess(
  claims: Claim[],
  { permissions, ...context }: Omit<AccessContext, "declared" | "unsandboxed"> & {
    permissions: Permissions;
  },
): Access {
  const access: Access = { read: [], write: [], net: [], run: [], env: {}, unsandboxed: false };
  const unsandboxed = permissions.unsandboxed ?? false;
  for (const [kind, group] of Map.groupBy(claims, ({ kind }) => kind)) {
    const values = group.map(({ value }) => value);
    const declared = declaredScopes(permissions, kind);
    const part = KINDS[kind].access?.(values, { ...context, declared, unsandboxed }) ?? {};
    for (const [key, value] of Object.entries(part)) {
      Object.assign(access, { [key]: combine(access[key as keyof Access], value) });
    }
  }
  return access;
}

/** Two kinds may add to the same list or map. */
function combine(before: unknown, added: unknown): unknown {
  if (Array.isArray(before)) return before.concat(added);
  return typeof before === "object" ? { ...before, ...added as object } : added;
}
