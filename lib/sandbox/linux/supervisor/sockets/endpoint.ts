import { addressBytes, canonicalAddress } from "../../../../network/addresses.ts";
import { Errno } from "../../kernel/libc.ts";
import { AF_INET, AF_INET6, ERROR } from "../../kernel/numbers.ts";
import { familyOf } from "./socket.ts";

export const LOOPBACK = "127.0.0.1";
export const LOOPBACK_V6 = "[::1]";

export interface Endpoint {
  /** An IP address, spelled as in a net scope. */
  host: string;
  port: number;
}

export function readEndpoint(address: Uint8Array): Endpoint {
  const [from, to] = familyOf(address) === AF_INET ? [4, 8] : [8, 24];
  const isIp = [AF_INET, AF_INET6].includes(familyOf(address));
  if (!isIp || address.length < Math.max(to, 16)) throw new Errno(ERROR.EACCES);
  return { host: canonicalAddress(address.subarray(from, to)), port: address[2] << 8 | address[3] };
}

/** Builds a `struct sockaddr`. With `asV6`, an IPv4 address is mapped into IPv6. */
export function writeEndpoint({ host, port }: Endpoint, asV6 = false): Uint8Array<ArrayBuffer> {
  const bytes = addressBytes(host);
  const address = new Uint8Array(28);
  const family = bytes.length === 4 && !asV6 ? AF_INET : AF_INET6;
  address.set([family, 0, port >> 8, port & 0xff]);
  if (family === AF_INET) address.set(bytes, 4);
  else if (bytes.length === 4) address.set([0xff, 0xff, ...bytes], 18);
  else address.set(bytes, 8);
  return address;
}

export function isLoopback(host: string): boolean {
  return host.startsWith("127.") || host === LOOPBACK_V6;
}

/** Tells whether an address stands for every interface. */
export function isUnspecified(host: string): boolean {
  return host === "0.0.0.0" || host === "[::]";
}
