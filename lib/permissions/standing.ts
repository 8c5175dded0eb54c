import { messageOf, UsageFailure } from "../errors/failure.ts";
import type { Project } from "../project/project.ts";
import { type Claim, EVERYTHING, parseClaim, uncovered } from "./claims.ts";
import { FLAG_KINDS, type FlagKind, KIND_NAMES, KINDS } from "./kinds.ts";

/** What the `--allow-*` flags approve in advance. `true` is a flag that lists nothing. */
export type Standing = { [K in FlagKind]?: string[] | boolean };

/** The flags are resolved once, at the start, so that a link swapped in later widens nothing. */
export function standingClaims(standing: Standing, project: Project): Claim[] {
  const claims = FLAG_KINDS.flatMap((kind): Claim[] => {
    const scopes = standing[kind] || [];
    if (scopes === true) return [{ kind, value: EVERYTHING }];
    try {
      return scopes.filter(Boolean)
        .map((scope) => ({ ...parseClaim(kind, scope, project), standing: true }));
    } catch (error) {
      throw new UsageFailure(`--allow-${kind}: ${messageOf(error)}`);
    }
  });
  return [...claims, ...impliedByFlags(claims)];
}

/** The same scopes under each kind that has no flag of its own, as `--allow-read` covers `source`. */
export function impliedByFlags(claims: Claim[]): Claim[] {
  return KIND_NAMES.flatMap((kind) =>
    claims.filter((claim) => claim.kind === KINDS[kind].flagOf).map((claim) => ({ ...claim, kind }))
  );
}

/** The flags that would cover these claims. */
export function flagsFor(claims: Claim[], project: Project): string[] {
  const flagOf = ({ kind }: Claim): FlagKind => (KINDS[kind].flagOf ?? kind) as FlagKind;
  return [...Map.groupBy(uncovered(claims, []), flagOf)].map(([name, group]) => {
    const { flag, display } = KINDS[name];
    if (!flag?.list || group.some(({ value }) => value === EVERYTHING)) return `--allow-${name}`;
    const scopes = group.map(({ value }) => display?.(value, project) ?? value);
    return `--allow-${name}=${[...new Set(scopes)].map((scope) => scope.replaceAll(",", ",,"))}`;
  });
}
