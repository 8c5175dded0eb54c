import { parseNetScope } from "./scopes.ts";
import { type Reader, type Sink, writeAll } from "./reader.ts";

export const HEAD_BYTES = 128 * 1024;

export interface Head {
  start: string;
  headers: [name: string, value: string][];
}

export interface ProxyRequest {
  host: string;
  port: number;
  /** The request line of a plain HTTP request. A CONNECT request has none. */
  plain?: { method: string; path: string; version: string };
}

/**
 * Reads a start line and headers. It is strict, so that no later server can parse them differently.
 */
export async function readHead(reader: Reader): Promise<Head> {
  const lines: string[] = [];
  for (let left = HEAD_BYTES;;) {
    const line = await reader.line(left);
    if (line === "") break;
    if (line.includes("\r") || line.includes("\0")) throw new Error("A line holds a control code.");
    left -= line.length + 1;
    lines.push(line);
  }
  const headers = lines.slice(1).map((line): [string, string] => {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):(.*)$/.exec(line) ?? [];
    if (!name) throw new Error("A header is malformed.");
    return [name, value.replace(/^[ \t]+/, "")];
  });
  return { start: lines[0] ?? "", headers };
}

export function formatHead({ start, headers }: Head): string {
  const lines = [start, ...headers.map(([name, value]) => `${name}: ${value}`)];
  return `${lines.join("\r\n")}\r\n\r\n`;
}

export function writeHead(sink: Sink, head: Head): Promise<void> {
  return writeAll(sink, formatHead(head));
}

export function parseRequest(start: string): ProxyRequest {
  // `\S` would not do here: it takes the byte 0xA0 of a UTF-8 character for a no-break space.
  const [, method, target, version] = /^([A-Z-]+) ([!-\xff]+) (HTTP\/1\.[01])$/.exec(start) ?? [];
  const [, authority, path] = method === "CONNECT"
    ? [target, target]
    : /^http:\/\/([^/?]+)([/?].*)?$/i.exec(target ?? "") ?? [];
  if (!authority || authority.includes("*")) throw new Error("The request names no host.");
  const { host, port } = parseNetScope(authority);
  if (method === "CONNECT") return { host, port: port ?? 443 };
  const rooted = path?.startsWith("/") ? path : `/${path ?? ""}`;
  return { host, port: port ?? 80, plain: { method, path: rooted, version } };
}

/** Returns the length of a request's body. Ambiguous framing is refused, to prevent smuggling. */
export function framingOf({ start, headers }: Head): number | "chunked" {
  const stated = headers.filter(([name]) => /^(content-length|transfer-encoding)$/i.test(name));
  const text = stated.map(([name, value]) => `${name}:${value.trim()}`.toLowerCase()).join();
  if (text === "transfer-encoding:chunked" && start.endsWith("1.1")) return "chunked";
  const length = /^(?:content-length:(\d{1,15}))?$/.exec(text);
  if (!length) throw new Error("The body's length is unclear.");
  return Number(length[1] ?? 0);
}

/** Copies exactly one body, so that a second request cannot follow it unchecked. */
export async function copyBody(
  reader: Reader,
  sink: Sink,
  framing: number | "chunked",
): Promise<void> {
  if (framing !== "chunked") return await reader.copy(sink, framing);
  for (;;) {
    const digits = /^([\da-f]{1,12})(;.*)?$/i.exec(await reader.line(1024))?.[1];
    if (!digits) throw new Error("A chunk is malformed.");
    const length = parseInt(digits, 16);
    await writeAll(sink, `${digits}\r\n`);
    await reader.copy(sink, length);
    await writeAll(sink, "\r\n");
    // Trailers are read and dropped, because closing a socket with unread data resets it.
    while (await reader.line(1024) !== "") if (length > 0) throw new Error("A chunk is too long.");
    if (length === 0) return;
  }
}
