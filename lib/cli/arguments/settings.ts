import { findProject } from "../../project/project.ts";
import { UsageFailure } from "../../errors/failure.ts";
import type { KilnOptions } from "../../kiln/kiln.ts";
import type { Settings } from "../../mcp/settings.ts";
import { FLAG_KINDS } from "../../permissions/kinds.ts";
import { type Flags, INTERPRETER_FLAGS } from "./flags.ts";
import { wholeNumber } from "./values.ts";

/** A timer with a longer delay overflows, and fires at once. */
const MOST_SECONDS = Math.floor((2 ** 31 - 1) / 1000);

export function settingsFrom(flags: Flags, actor: KilnOptions["actor"]): Settings {
  refusePlaceholders(flags);
  const options: KilnOptions = {
    actor,
    noPersist: flags["no-persist"] ?? false,
    readOnly: flags["read-only"] ?? false,
    trustCatalog: flags["trust-catalog"] ?? false,
    timeoutMs: timeoutMs(flags.timeout ?? "30"),
    jobTimeoutMs: timeoutMs(flags.timeout ?? "3600"),
    standing: standingFrom(flags),
    interpreters: Object.fromEntries(INTERPRETER_FLAGS.map((name) => [name, flags[name]])),
    keychain: Deno.env.get("TOOLKILN_KEYCHAIN") !== "off",
    withheld: ["TOOLKILN_TOKEN"],
    reservedNames: async () => [...(await import("../../mcp/builtins/mod.ts")).BUILTINS.keys()],
  };
  const listLimit = wholeNumber("--list-limit", flags["list-limit"] ?? "64", 0);
  const project = findProject({ projectDir: flags["project-dir"], personal: flags.personal });
  return { project, options, listLimit, exactSchemas: flags["exact-schemas"] ?? false };
}

export function standingFrom(flags: Flags): KilnOptions["standing"] {
  return Object.fromEntries(FLAG_KINDS.map((kind) => [kind, flags[`allow-${kind}`]]));
}

function timeoutMs(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && Number.isFinite(seconds)) {
    return Math.ceil(Math.min(seconds, MOST_SECONDS) * 1000);
  }
  throw new UsageFailure(`--timeout must be a finite number of seconds above 0; found "${text}".`);
}

/** A client that does not know a variable passes `${workspaceFolder}` on as it stands. */
function refusePlaceholders(flags: Flags): void {
  for (const name of ["allow-read", "allow-write", ...INTERPRETER_FLAGS] as const) {
    const found = [flags[name]].flat().find((text) => /\$\{.*\}/.test(String(text)));
    if (found) {
      throw new UsageFailure(
        `--${name} holds "${found}", which the client did not expand. Write the path out.`,
      );
    }
  }
}
