import type { Project } from "../project/project.ts";
import { bindsCode, type Claim } from "./claims.ts";
import { scopeFor } from "../project/paths.ts";

/** What a tool with these claims could do, one fact a line. */
export function claimsInWords(claims: Claim[], project: Project): string[] {
  const lines = claims.map((claim) => {
    const words = claimInWords(claim, project);
    return claim.via ? `${words}, through the tool "${claim.via}"` : words;
  });
  return [...new Set(lines)];
}

function claimInWords({ kind, value }: Claim, project: Project): string {
  const quoted = JSON.stringify(value);
  const place = (): string => {
    const scope = scopeFor(value, project);
    if (scope === ".") return `everything in the project (${value})`;
    return `${JSON.stringify(scope)} ${scope === value ? "outside" : "in"} the project`;
  };
  switch (kind) {
    case "read":
      return `read ${project.root ? place() : quoted}`;
    case "write":
      return `read, change and delete ${project.root ? place() : quoted}`;
    case "source":
      return `take its code from ${place()}, which the agent can then read`;
    case "net":
      return value === "*" ? "connect to any public host (*)" : `connect to ${quoted}`;
    case "env":
      return `use the secret or variable ${value}`;
    case "run":
      return `start the program ${quoted}, under the same limits`;
    case "install":
      return `have a package downloaded and installed from ${value.replace(" ", ": ")}`;
    case "unsandboxed":
      return "run UNSANDBOXED, with your full access to every file, program and network";
  }
}

/** How long an approval of these claims lasts. */
export function termInWords(claims: Claim[], watch: boolean): string {
  if (bindsCode(claims)) {
    return "The approval holds only for this code and these packages. Any change to them asks again.";
  }
  const saves = watch ? ", and saves of its watched file" : "";
  return `The approval survives edits through toolkiln that ask for nothing more${saves}. ` +
    `Revoking it or removing the tool ends it.`;
}
