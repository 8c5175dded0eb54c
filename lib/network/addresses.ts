import ipaddr from "ipaddr.js";
import { canonicalHost } from "./scopes.ts";

/** An address as a scope spells it. One that is IPv4 in IPv6's form becomes IPv4. */
export function hostOf(address: Uint8Array | string): string {
  const text = typeof address === "string" ? bare(address) : ipaddr.fromByteArray([...address]);
  const plain = ipaddr.process(text.toString().replace(/%.*/, ""));
  return canonicalHost(plain.kind() === "ipv6" ? `[${plain}]` : plain.toString())!;
}

export function bytesOf(host: string): number[] {
  return ipaddr.parse(bare(host)).toByteArray();
}

/** Without an IPv6 address's brackets. */
export function bare(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** Not loopback, private, link-local, multicast or otherwise reserved. */
export function isPublic(host: string): boolean {
  const address = ipaddr.process(bare(host));
  // A network with only IPv6 reaches IPv4 hosts through this range, which embeds their address.
  if (address.range() === "rfc6052" && bytesOf(host).slice(4, 12).every((byte) => byte === 0)) {
    return isPublic(hostOf(Uint8Array.from(bytesOf(host).slice(12))));
  }
  const isGlobalIpv6 = (bytesOf(host)[0] & 0xe0) === 0x20;
  return address.range() === "unicast" && (address.kind() === "ipv4" || isGlobalIpv6);
}

export function inRange(host: string, cidr: string): boolean {
  if (!ipaddr.isValidCIDR(cidr) || !ipaddr.isValid(bare(host))) return false;
  const [address, range] = [ipaddr.parse(bare(host)), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}
