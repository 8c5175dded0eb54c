import type { Fault } from "../../runners/wire.ts";
import { DECLARED_KINDS } from "../permissions/kinds.ts";
import type { Remedy } from "../errors/remedy.ts";
import { isJsonObject } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { clip } from "../text/clip.ts";
import { KEPT_CHARACTERS } from "./output.ts";

const MOST_REMEDIES = 8;
const REFUSABLE_KINDS: string[] = DECLARED_KINDS.filter((kind) => kind !== "unsandboxed");

/** Tool code can write any JSON in place of a fault, so only what is well formed is kept. */
export function sanitizeFault({ type, message, traceback, refusal, remedies }: Fault): Fault {
  const fault: Fault = { type: boundedText(type), message: boundedText(message) };
  if (traceback) fault.traceback = boundedText(traceback);
  // The kind of permission goes into the audit log, which must hold none of a tool's own words.
  if (refusal && REFUSABLE_KINDS.includes(refusal.permission)) {
    fault.refusal = { permission: refusal.permission, value: boundedText(refusal.value) };
  }
  const sound = Array.isArray(remedies) ? remedies.slice(0, MOST_REMEDIES).flatMap(readRemedy) : [];
  if (sound.length > 0) fault.remedies = sound;
  return fault;
}

/** This bounds memory. The much shorter cut that the agent sees comes after masking. */
export function boundedText(value: unknown): string {
  return clip(String(value), 2 * KEPT_CHARACTERS);
}

/** The field `tool` is never copied, so a tool cannot advise a change to another tool. */
function readRemedy(sent: unknown): Remedy[] {
  if (!isJsonObject(sent) || JSON.stringify(sent).length > LIMITS.logBytes) return [];
  const { action, field, dependencies, permissions } = sent;
  if (action === "raise_limit" && (field === "timeout_ms" || field === "memory_mb")) {
    return [{ action, field }];
  }
  if (action === "add_dependency" && isStringList(dependencies)) return [{ action, dependencies }];
  if (action === "grant" && isPermissions(permissions)) return [{ action, permissions }];
  return [];
}

function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

function isPermissions(value: unknown): value is Record<string, string[] | boolean> {
  return isJsonObject(value) &&
    Object.values(value).every((scopes) => typeof scopes === "boolean" || isStringList(scopes));
}
