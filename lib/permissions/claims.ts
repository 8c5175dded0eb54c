import { bindingCovers } from "../network/binding.ts";
import { Failure } from "../errors/failure.ts";
import type { Project } from "../project/project.ts";
import type { Scope } from "./kind.ts";
import { DECLARED_KINDS, type KindName, KINDS, type Permissions } from "./kinds.ts";
import type { ProtectedPaths } from "./protected.ts";

/** One thing that a tool asks for, or that the user has granted. */
export interface Claim extends Scope {
  kind: KindName;
  /** The tool that needs it, when that is a callee and not the tool that makes the claim. */
  via?: string;
}

/** The value of a flag that lists nothing, which grants the whole kind. No entry can declare it. */
export const EVERYTHING = "";

/** The value of a kind that an entry turns on with `true`. */
const SWITCHED_ON = "full";

const CONTROL = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;

/** Reads a scope as it is written in an entry or a flag. */
export function parseClaim(kind: KindName, scope: string, project: Project): Claim {
  if (scope.trim() === "" || CONTROL.test(scope)) {
    throw new Failure(
      `The ${kind} scope ${JSON.stringify(scope)} is empty or holds a control character.`,
    );
  }
  return { kind, value: KINDS[kind].parse?.(scope, project) ?? scope };
}

/** The scopes that `permissions` declares for one kind. */
export function declaredScopes(permissions: Permissions, kind: KindName): string[] {
  const declared = permissions[kind as keyof Permissions];
  return declared === true ? [SWITCHED_ON] : declared || [];
}

/** The claims of an entry's `permissions`. Throws if any of them can never be granted. */
export function declaredClaims(
  permissions: Permissions,
  project: Project,
  protectedPaths: ProtectedPaths,
): Claim[] {
  return DECLARED_KINDS.flatMap((kind) =>
    declaredScopes(permissions, kind).map((scope) => {
      const claim = parseClaim(kind, scope, project);
      KINDS[kind].check?.(scope, claim.value, protectedPaths);
      return claim;
    })
  );
}

/** The claims that a tool makes for itself, without those of its callees. */
export function ownClaims(claims: Claim[]): Claim[] {
  return claims.filter(({ via }) => via === undefined);
}

export function covers(granted: Claim, asked: Claim): boolean {
  const kind = KINDS[asked.kind];
  if (granted.kind !== asked.kind && granted.kind !== kind.includedIn) return false;
  // A claim that was granted for a callee covers only that callee, and never its caller.
  if (granted.via !== undefined && granted.via !== asked.via) return false;
  // The user agreed to no more than the binding that the secret had then.
  if (granted.binding && !(asked.binding && bindingCovers(granted.binding, asked.binding))) {
    return false;
  }
  if (granted.value === asked.value) return true;
  if (granted.value === EVERYTHING) return !kind.warning?.(asked.value);
  return kind.covers?.(granted, asked) ?? false;
}

/** The claims that need an approval and are not among those granted. */
export function uncovered(asked: Claim[], granted: Claim[]): Claim[] {
  return asked.filter((claim) =>
    (KINDS[claim.kind].needsApproval?.(claim.value) ?? true) &&
    !granted.some((other) => covers(other, claim))
  );
}

/** Whether an approval of these claims holds only for the code that the user saw. */
export function bindsCode(claims: Claim[]): boolean {
  return claims.some(({ kind, binding }) => KINDS[kind].bindsCode && !binding);
}
