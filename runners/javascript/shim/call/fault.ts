import type { Refusal } from "../../../../lib/sandbox/sandbox.ts";
import type { Fault } from "../../../wire.ts";
import type { Greeting } from "../messages.ts";
import { ImportError } from "../modules/sources.ts";
import { ToolError } from "./context.ts";
import { filePath, fileUrl } from "../file_url.ts";

const { inspect, cwd } = Deno;

const FRAME =
  /^\s+at (?:(.+?) \()?(?:async )?((?:file|data):.+?)(?:, <anonymous>)?:(\d+):(\d+)\)?$/;
// Deno's errors name the refused permission and path only in their text.
const NOT_CAPABLE = /Requires (read|write|net|run) access to "(.+?)"(?:, run again|$)/m;
const ADVICE = /, (run again with|specify the required permissions)[^\n]*/g;
const DENIED = /(?:Permission denied \(os error 13\):|EACCES: permission denied,) (\w+) '(.+?)'/;
const SPAWN_DENIED = /Failed to spawn '(.+?)': Permission denied|spawn(?:Sync)? (.+) EACCES/;
const LOOKUP_DENIED = /^getaddrinfo EPERM (\S+)/;
const WRITES = /^(write|mk|rm|re(move|name)|unlink|trunc|copy|symlink|link|ch|utime|append)/i;
const MAX_FRAMES = 30;

/** Names a line of running code as `path:line`. It returns nothing for the runner's own code. */
export type Locate = (url: string, line: number, column: number) => string | undefined;

/** Lists the error, and then its causes. */
function chainOf(thrown: unknown): Error[] {
  const chain: Error[] = [];
  for (let error = thrown; error instanceof Error && chain.length < 5; error = error.cause) {
    chain.push(error);
  }
  return chain;
}

function refusalOf(error: Error): Refusal | undefined {
  if (error instanceof ToolError) return error.refusal;
  const absolute = (path: string): string => filePath(fileUrl(path, cwd()));
  const [, permission, value] = NOT_CAPABLE.exec(error.message) ?? [];
  // Deno words a refused listener as it does a refused connection.
  const listens = /\bat (Object\.)?(listen|serve)\b|\.listen\b|setupListenHandle/.test(
    `${error.stack}`,
  );
  if (permission === "net" && listens) return { permission: "listen", value };
  if (permission === "net" || permission === "run") return { permission, value };
  if (permission === "read" || permission === "write") {
    return { permission, value: absolute(value) };
  }
  const host = LOOKUP_DENIED.exec(error.message);
  if (host) return { permission: "net", value: host[1] };
  const program = SPAWN_DENIED.exec(error.message);
  if (program) return { permission: "run", value: program[1] ?? program[2] };
  const [, action, path] = DENIED.exec(error.message) ?? [];
  if (!action) return undefined;
  const writes = WRITES.test(action) || /\b(write|append)File|WriteStream/.test(`${error.stack}`);
  return { permission: writes ? "write" : "read", value: absolute(path) };
}

function framesOf(error: Error, locate: Locate): string[] {
  return `${error.stack}`.split("\n").flatMap((text) => {
    const [, name, url, line, column] = FRAME.exec(text) ?? [];
    const place = url && locate(url, Number(line), Number(column));
    return !place ? [] : name ? `    at ${name} (${place})` : `    at ${place}`;
  }).slice(0, MAX_FRAMES);
}

function messageOf(error: Error): string {
  // A tool's author cannot pass flags to Deno. The refusal says what to do instead.
  const message = `${error.message}`.replace(ADVICE, "");
  if (!message.startsWith("Requires sys access")) return message;
  return `${message}. Only an "unsandboxed" tool can ask that of the system.`;
}

function describe(thrown: unknown, locate: Locate): Fault {
  const chain = chainOf(thrown);
  if (chain.length === 0) {
    return { type: "Error", message: typeof thrown === "string" ? thrown : inspect(thrown) };
  }
  const typeOf = ({ name, constructor }: Error): string =>
    `${name === "Error" && constructor?.name || name}`;
  const traceback = chain.flatMap((error, index) => [
    ...(index > 0 ? [`Caused by ${typeOf(error)}: ${messageOf(error)}`] : []),
    ...framesOf(error, locate),
  ]).join("\n");
  const refusal = chain.map(refusalOf).find(Boolean);
  const remedies = chain.find((error) => error instanceof ImportError)?.remedies;
  return { type: typeOf(chain[0]), message: messageOf(chain[0]), traceback, refusal, remedies };
}

/** Describes whatever a tool threw. */
export function describeThrown(thrown: unknown, locate: Locate): Fault {
  try {
    return describe(thrown, locate);
  } catch {
    return { type: "Error", message: "The tool threw a value that cannot be described." };
  }
}

/** Adds to a fault that arose in a package that the package's install script had failed. */
export function mentionFailedScripts(fault: Fault, { failedScripts }: Greeting): void {
  for (const folder in failedScripts) {
    if (!`${fault.message}${fault.traceback}`.includes(`${folder}/`)) continue;
    fault.message += `\nThis may be the cause: ${failedScripts[folder]}`;
  }
}
