import { canonicalHost } from "./scopes.ts";
import { addressBytes } from "./addresses.ts";
import type { HostAllowlist } from "./host_allowlist.ts";
import type { Client } from "./loopback_server.ts";
import { Reader, writeAll } from "./reader.ts";

const HEADER_BYTES = 12;
/** Maps the record types A and AAAA to the length of their addresses. */
const ADDRESS_BYTES = new Map([[1, 4], [28, 16]]);
const NXDOMAIN = 3;
const MAX_ANSWERS = 32;

/**
 * Serves DNS over TCP. It looks up only the names that the allowlist covers, and never forwards the
 * query itself, whose other fields could carry data out.
 */
export async function serveDns({ connection }: Client, allowlist: HostAllowlist): Promise<void> {
  const reader = new Reader(connection);
  for (;;) {
    const [high, low] = await reader.bytes(2);
    const reply = await replyTo(await reader.bytes(high << 8 | low), allowlist);
    await writeAll(connection, Uint8Array.of(reply.length >> 8, reply.length & 0xff, ...reply));
  }
}

export async function replyTo(query: Uint8Array, allowlist: HostAllowlist): Promise<number[]> {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (; query[at] > 0 && query[at] < 64 && at < 300; at += query[at] + 1) {
    labels.push(String.fromCharCode(...query.subarray(at + 1, at + 1 + query[at])));
  }
  if (query[at] !== 0 || at + 5 > query.length) throw new Error("The question is malformed.");
  const type = query[at + 1] << 8 | query[at + 2];
  const length = ADDRESS_BYTES.get(type);
  const name = length && canonicalHost(labels.join("."));
  const addresses = name ? await allowlist.addressesOf(name) ?? [] : [];
  const answers = addresses.map(addressBytes).filter((bytes) => bytes.length === length)
    .slice(0, MAX_ANSWERS);
  const flags = [0x81, 0x80 | (addresses.length > 0 ? 0 : NXDOMAIN)];
  return [
    ...[query[0], query[1], ...flags, 0, 1, 0, answers.length, 0, 0, 0, 0],
    ...query.subarray(HEADER_BYTES, at + 5),
    // Each answer points back at the name in the question, and has a TTL of zero.
    ...answers.flatMap((
      bytes,
    ) => [0xc0, HEADER_BYTES, 0, type, 0, 1, 0, 0, 0, 0, 0, bytes.length, ...bytes]),
  ];
}
