import type { Project } from "../project/project.ts";
import { messageOf, UsageFailure } from "../errors/failure.ts";
import { ACCESS_KINDS, type Claim, claimFor, EVERYTHING } from "./claims.ts";
import { scopeFor } from "../project/paths.ts";

/** What the `--allow-*` flags approve in advance. `true` is the flag with no list: everything. */
export interface Standing {
  read?: string[] | true;
  write?: string[] | true;
  net?: string[] | true;
  env?: string[] | true;
  run?: string[] | true;
  install?: boolean;
  unsandboxed?: boolean;
}

/** Resolved once, at the start, so that a link swapped in later widens nothing. */
export function standingClaims(standing: Standing, project: Project): Claim[] {
  const claims: Claim[] = [];
  for (const kind of ACCESS_KINDS) {
    const scopes = standing[kind] ?? [];
    try {
      const values = scopes === true
        ? [EVERYTHING]
        : scopes.filter(Boolean).map((scope) => claimFor(kind, scope, project).value);
      for (const value of values) {
        claims.push({ kind, value, hosts: kind === "net" && value.startsWith("*.") });
        if (kind === "read") claims.push({ kind: "source", value });
      }
    } catch (error) {
      throw new UsageFailure(`--allow-${kind}: ${messageOf(error)}`);
    }
  }
  if (standing.install) claims.push({ kind: "install", value: EVERYTHING });
  if (standing.unsandboxed) claims.push({ kind: "unsandboxed", value: EVERYTHING });
  return claims;
}

/** The flags that would cover these claims. */
export function flagsFor(claims: Claim[], project: Project): string[] {
  const byFlag = Map.groupBy(claims, ({ kind }) => kind === "source" ? "read" : kind);
  return [...byFlag].map(([flag, group]) => {
    if (flag === "install" || flag === "unsandboxed") return `--allow-${flag}`;
    const scopes = group.map(({ value }) =>
      (flag === "read" || flag === "write" ? scopeFor(value, project) : value).replaceAll(",", ",,")
    );
    return `--allow-${flag}=${[...new Set(scopes)].join()}`;
  });
}
