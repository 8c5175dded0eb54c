import { describeBinding } from "../network/binding.ts";
import type { Project } from "../project/project.ts";
import type { Claim } from "./claims.ts";
import { type KindName, KINDS } from "./kinds.ts";

/** What a tool could do with one kind of permission, in as few words as a small dialog needs. */
export interface AccessSummary {
  kind: KindName;
  /** Our own words, such as `connect to`. */
  verb: string;
  /** The agent's words, such as `example.com`. A kind that is a switch has none. */
  scopes: string[];
}

/** What a tool with these claims could do, one fact a line, gravest first. */
export function describeClaims(claims: Claim[], project: Project): string[] {
  const lines = gravestFirst(claims).map(({ kind, value, via, binding }) => {
    const { describe, warning } = KINDS[kind];
    const words = binding
      ? `use the secret ${value} ${describeBinding(binding)}, without ever holding it`
      : [describe(value, project), warning?.(value)].filter(Boolean).join(", ");
    return via ? `${words}, through the tool "${via}"` : words;
  });
  return [...new Set(lines)];
}

/** One summary for each kind, gravest first. A callee's claims count as the tool's own. */
export function summarizeClaims(claims: Claim[], project: Project): AccessSummary[] {
  return [...Map.groupBy(gravestFirst(claims), ({ kind }) => kind)].map(([kind, group]) => {
    const { field, display, warning } = KINDS[kind];
    const caution = group.map(({ value }) => warning?.(value)).find(Boolean);
    const verb = caution ? `${KINDS[kind].verb}, ${caution},` : KINDS[kind].verb;
    const scopes = group.map(({ value, binding }) =>
      binding ? `${value} ${describeBinding(binding)}` : display?.(value, project) ?? value
    );
    return { kind, verb, scopes: field?.takes === "switch" ? [] : [...new Set(scopes)] };
  });
}

/** Suggests a binding for each variable that a tool with `net` would hold. */
export function suggestBindings(claims: Claim[]): string[] {
  const held = claims.filter(({ kind, binding }) => kind === "env" && !binding);
  const lacks = (name: KindName): boolean => claims.every(({ kind }) => kind !== name);
  if (held.length === 0 || lacks("net") || !lacks("unsandboxed")) return [];
  const name = held.length === 1 ? held[0].value : "NAME";
  return [
    `To keep a web API's key from the tool, first run: toolkiln secret set ${name} --host HOST`,
  ];
}

function gravestFirst(claims: Claim[]): Claim[] {
  const gravity = ({ kind, value }: Claim): number =>
    KINDS[kind].needsApproval?.(value) === false ? 0 : KINDS[kind].gravity;
  return claims.toSorted((a, b) => gravity(b) - gravity(a));
}
