import { isWithin } from "../../files/real_path.ts";
import { GIT_DATA_PATTERNS } from "../../git/data.ts";
import type { Policy, Protection } from "../sandbox.ts";
import {
  CREDENTIAL_PATTERN,
  isCredentialPath,
  NOT_CREDENTIAL_PATTERN,
  PROTECTED_PATTERN,
} from "../scopes/names.ts";
import { parentOf, prefixesOf, splitWriteScopes } from "../scopes/paths.ts";

/** Writes one rule for each path. `also` is a further filter that the file must match. */
export type WriteRules = (
  action: string,
  paths: string[],
  options?: { filter?: "subpath" | "literal"; also?: string },
) => string[];

/** Each operation is named, because a rule for one operation outranks a rule for its family. */
const WRITE = "file-write* file-write-data file-write-create file-write-unlink file-link";

/**
 * Takes protected paths and credential files out of the scopes. The last rule that matches wins.
 */
export function exclusionRules(
  { read, write }: Pick<Policy, "read" | "write">,
  protection: Protection | undefined,
  rules: WriteRules,
): string[] {
  const { plain, git } = splitWriteScopes(write);
  const isHeld = (path: string): boolean => write.some((scope) => isWithin(scope, path));
  const fixed = [...protection?.paths ?? [], ...protection?.programFolders ?? []].filter(isHeld);
  const credential =
    `${anyCase(CREDENTIAL_PATTERN)} (require-not ${regex(NOT_CREDENTIAL_PATTERN)}) ` +
    "(require-not (vnode-type DIRECTORY))";
  const nestedRepository = "(/(worktrees|modules)/[^/]+)?";
  const gitData = regex(`/\\.git${nestedRepository}/(${GIT_DATA_PATTERNS.join("|")})$`);
  return [
    ...rules(`deny file-read-data ${WRITE}`, [...read, ...write], { also: credential }),
    ...rules("allow file-read-data", [...read, ...write].filter(isCredentialPath), {
      filter: "literal",
    }),
    ...rules(`allow ${WRITE}`, write.filter(isCredentialPath), { filter: "literal" }),
    ...rules(`deny ${WRITE}`, plain, { also: anyCase(PROTECTED_PATTERN) }),
    ...rules(`deny ${WRITE}`, [...write.filter((scope) => !plain.includes(scope)), ...fixed]),
    // Moving a folder would take the protected paths in it along.
    ...rules("deny file-write-unlink", fixed.map(parentOf).flatMap(prefixesOf).filter(isHeld), {
      filter: "literal",
    }),
    ...rules("allow file-read* file-read-data", git),
    ...rules(`allow ${WRITE}`, git, { also: `${gitData} (require-not (vnode-type SYMLINK))` }),
  ];
}

function regex(pattern: string): string {
  return `(regex #"${pattern}")`;
}

/** Seatbelt's patterns have no flag for this, and a Mac's disk usually ignores letter case. */
function anyCase(pattern: string): string {
  return regex(pattern.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`));
}
