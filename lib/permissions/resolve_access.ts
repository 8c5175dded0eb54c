import type { Access } from "./access.ts";
import { type Claim, declaredScopes } from "./claims.ts";
import type { AccessContext } from "./kind.ts";
import { KINDS, type Permissions } from "./kinds.ts";

/** What a worker may do, given its tool's own claims. The user has approved all of them. */
export function resolveAccess(
  claims: Claim[],
  { permissions, ...context }: Omit<AccessContext, "declared"> & { permissions: Permissions },
): Access {
  const access: Access = { read: [], write: [], net: [], run: [], env: {}, unsandboxed: false };
  for (const [kind, group] of Map.groupBy(claims, ({ kind }) => kind)) {
    const values = group.map(({ value }) => value);
    const declared = declaredScopes(permissions, kind);
    Object.assign(access, KINDS[kind].access?.(values, { ...context, declared }));
  }
  return access;
}
