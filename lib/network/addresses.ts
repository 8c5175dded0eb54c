import ipaddr from "ipaddr.js";
import { canonicalHost } from "./scopes.ts";

/** Spells an IP address as a net scope does. An IPv4-mapped IPv6 address becomes IPv4. */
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

/** Removes the brackets around an IPv6 address. */
export function stripBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** Tells whether an address is public: not loopback, private, link-local, multicast or reserved. */
export function isPublic(host: string): boolean {
  const address = ipaddr.process(stripBrackets(host));
  // NAT64 embeds an IPv4 address in this range, so the embedded address decides.
  if (
    address.range() === "rfc6052" && addressBytes(host).slice(4, 12).every((byte) => byte === 0)
  ) {
    return isPublic(canonicalAddress(Uint8Array.from(addressBytes(host).slice(12))));
  }
  const isGlobalIpv6 = (addressBytes(host)[0] & 0xe0) === 0x20;
  return address.range() === "unicast" && (address.kind() === "ipv4" || isGlobalIpv6);
}

/** Tells whether an address, as `canonicalAddress` spells it, is this machine's own. */
export function isLoopback(address: string): boolean {
  return address === "[::1]" || inRange(address, "127.0.0.0/8");
}

export function inRange(host: string, cidr: string): boolean {
  if (!ipaddr.isValidCIDR(cidr) || !ipaddr.isValid(stripBrackets(host))) return false;
  const [address, range] = [ipaddr.parse(stripBrackets(host)), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}
