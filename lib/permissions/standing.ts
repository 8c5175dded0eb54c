import { messageOf, UsageFailure } from "../errors/failure.ts";
import type { Project } from "../project/project.ts";
import { type Claim, EVERYTHING, parseClaim, uncovered } from "./claims.ts";
import { type FlagKind, KIND_NAMES, type KindName, KINDS } from "./kinds.ts";

/** What the `--allow-*` flags approve in advance. `true` is a flag that lists nothing. */
export type Standing = { [K in FlagKind]?: string[] | boolean };

/** The flags are resolved once, at the start, so that a link swapped in later widens nothing. */
export function standingClaims(standing: Standing, project: Project): Claim[] {
  return KIND_NAMES.flatMap((kind): Claim[] => {
    const flag = flagKindOf(kind);
    const scopes = standing[flag] || [];
    if (scopes === true) return [{ kind, value: EVERYTHING }];
    try {
      return scopes.filter(Boolean)
        .map((scope) => ({ ...parseClaim(kind, scope, project), standing: true }));
    } catch (error) {
      throw new UsageFailure(`--allow-${flag}: ${messageOf(error)}`);
    }
  });
}

/** The flags that would cover these claims. */
export function flagsFor(claims: Claim[], project: Project): string[] {
  const byFlag = Map.groupBy(uncovered(claims, []), ({ kind }) => flagKindOf(kind));
  return [...byFlag].map(([name, group]) => {
    const { flag, display } = KINDS[name];
    if (!flag?.list) return `--allow-${name}`;
    const scopes = group.map(({ value }) => display?.(value, project) ?? value);
    return `--allow-${name}=${[...new Set(scopes)].map((scope) => scope.replaceAll(",", ",,"))}`;
  });
}

function flagKindOf(kind: KindName): FlagKind {
  return (KINDS[kind].flagOf ?? kind) as FlagKind;
}
