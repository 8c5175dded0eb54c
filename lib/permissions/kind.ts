import type { Binding } from "../network/binding.ts";
import type { Project } from "../project/project.ts";
import type { Access } from "./access.ts";
import type { ProtectedPaths } from "./protected.ts";

/** One value of one kind of permission, such as a folder to read. */
export interface Scope {
  /** A path is absolute and resolved, so a link that is repointed gives another value. */
  value: string;
  /** For `source`: the user allowed the file by name, and with it whatever it imports. */
  imports?: boolean;
  /** For `env`: the tool gets a placeholder, and can use the secret only in these requests. */
  binding?: Binding;
  /** The scope comes from an `--allow-*` flag, and not from the user's answer to a prompt. */
  standing?: boolean;
}

/** What a kind needs in order to turn its approved values into a worker's access. */
export interface AccessContext {
  project: Project;
  /** The scopes as the entry wrote them. */
  declared: string[];
  unsandboxed: boolean;
  /** The folder of the tool's installed dependencies. */
  packages?: string;
  /** The value of a secret or of one of the server's variables. */
  variable(name: string): string | undefined;
}

/** Everything that toolkiln knows about one kind of permission. */
export interface PermissionKind {
  /** How an entry declares it under `permissions`. A kind without this follows from other fields. */
  field?: { takes: "list" | "switch"; help: string };
  /** Its `--allow-KIND` flag. `list` names the values in the help, if the flag takes any. */
  flag?: { help: string; list?: string };
  /** The kind whose flag approves this one too, when it has no flag of its own. */
  flagOf?: string;
  /** The kind whose approval includes this one, as writing includes reading. */
  includedIn?: string;
  /** Prompts show the highest first. */
  gravity: number;
  /** Other code could misuse it unseen, so its approval holds only for the code that was shown. */
  bindsCode?: boolean;
  /** The few words that go before its scopes in a small dialog. */
  verb: string;
  /** Turns a scope from an entry or a flag into its value. The default keeps it as it is. */
  parse?(scope: string, project: Project): string;
  /** Throws if no entry may declare this scope. */
  check?(scope: string, value: string, protectedPaths: ProtectedPaths): void;
  /** Whether the user must agree to this value. The default is that they must. */
  needsApproval?(value: string): boolean;
  /** A flag that lists nothing does not cover this value, and prompts put this warning beside it. */
  warning?(value: string): string | undefined;
  /** Whether a granted scope includes a different one. The default is that it does not. */
  covers?(granted: Scope, asked: Scope): boolean;
  /** The shortest way to write a value as a scope. The default is the value itself. */
  display?(value: string, project: Project): string;
  /** Completes the sentence "The tool could …". */
  describe(value: string, project: Project): string;
  /** The part of a worker's access that these approved values give. */
  access?(values: string[], context: AccessContext): Partial<Access>;
}
