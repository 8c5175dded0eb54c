import { Failure } from "../errors/failure.ts";
import type { Binding } from "../network/binding.ts";
import type { KeychainItem } from "./keychain.ts";

/** Linux refuses a variable of over 128 KiB, and a character can take several bytes. */
const LONGEST = 30_000;

/** Where a secret's value is: in the file itself, in the keychain, or in a command's output. */
export type Source = { value: string } | { keychain: KeychainItem } | { command: string };

/** A stored secret. Without a binding, a tool that declares it gets the value itself. */
export type Secret = Source & { binding?: Binding };

export function placeOf(source: Source): "file" | "keychain" | "command" {
  return "value" in source ? "file" : "keychain" in source ? "keychain" : "command";
}

export function checkValue(value: string): string {
  if (value !== "" && !value.includes("\0") && value.length <= LONGEST) return value;
  throw new Failure(`A secret is 1 to ${LONGEST} characters, none of them NUL.`);
}
