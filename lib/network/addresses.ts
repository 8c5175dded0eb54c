import ipaddr from "ipaddr.js";
import { canonicalHost } from "./scopes.ts";

/** An address as a scope spells it. One that is IPv4 in IPv6's form becomes IPv4. */
export function canonicalAddress(address: Uint8Array | string): string {
  const text = typeof address === "string"
    ? stripBrackets(address)
    : ipaddr.fromByteArray([...address]);
  const plain = ipaddr.process(text.toString().replace(/%.*/, ""));
  return canonicalHost(plain.kind() === "ipv6" ? `[${plain}]` : plain.toString())!;
}

export function addressBytes(host: string): number[] {
  return ipaddr.parse(stripBrackets(host)).toByteArray();
}

/** Without an IPv6 address's brackets. */
export function stripBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** Not loopback, private, link-local, multicast or otherwise reserved. */
export function isPublic(host: string): boolean {
  const address = ipaddr.process(stripBrackets(host));
  // A network with only IPv6 reaches IPv4 hosts through this range, which embeds their address.
  if (
    address.range() === "rfc6052" && addressBytes(host).slice(4, 12).every((byte) => byte === 0)
  ) {
    return isPublic(canonicalAddress(Uint8Array.from(addressBytes(host).slice(12))));
  }
  const isGlobalIpv6 = (addressBytes(host)[0] & 0xe0) === 0x20;
  return address.range() === "unicast" && (address.kind() === "ipv4" || isGlobalIpv6);
}

export function inRange(host: string, cidr: string): boolean {
  if (!ipaddr.isValidCIDR(cidr) || !ipaddr.isValid(stripBrackets(host))) return false;
  const [address, range] = [ipaddr.parse(stripBrackets(host)), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}
