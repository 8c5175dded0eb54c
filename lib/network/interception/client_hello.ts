import type { Reader } from "../reader.ts";
import { canonicalHost } from "../scopes.ts";

export const TLS_HANDSHAKE = 22;
const RECORD_HEADER = 5;
/** The message's type and length, a version, and 32 random bytes. */
const FIXED_FIELDS = 38;
const SERVER_NAME = 0;

/** Returns the host that a TLS client asks for, if it names one, and leaves its message unread. */
export async function peekServerName(reader: Reader): Promise<string | undefined> {
  const header = await reader.bytes(RECORD_HEADER);
  const hello = await reader.bytes(header[3] << 8 | header[4]);
  reader.unread(hello);
  reader.unread(header);
  const short = (at: number): number => hello[at] << 8 | hello[at + 1];
  // The session, the ciphers and the compression methods come before the extensions.
  let at = FIXED_FIELDS;
  at += 1 + hello[at];
  at += 2 + short(at);
  at += 1 + hello[at];
  for (at += 2; at + 4 <= hello.length; at += 4 + short(at + 2)) {
    if (short(at) !== SERVER_NAME) continue;
    return canonicalHost(new TextDecoder().decode(hello.subarray(at + 9, at + 9 + short(at + 7))));
  }
}
