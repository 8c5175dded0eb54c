import { Failure } from "../errors/failure.ts";

export interface NetScope {
  /** This is `*`, `*.domain`, or a host as in a URL: lower case, punycode, IPv6 in brackets. */
  host: string;
  /** A scope without a port allows every port. */
  port?: number;
}

const FORMS = 'Write a host ("api.example.com"), "host:port", "*.example.com" or "*".';

export function parseNetScope(text: string): NetScope {
  if (text.includes("://")) {
    const host = URL.parse(text)?.host;
    const advice = host ? `Write "${host}".` : FORMS;
    throw new Failure(`The net scope ${JSON.stringify(text)} is a URL. ${advice}`);
  }
  const scope = readScope(text);
  if (scope) return scope;
  throw new Failure(
    `The net scope ${JSON.stringify(text)} is not a host. ${FORMS} A port is from 1 to 65535, ` +
      'and an IPv6 address goes in brackets, as in "[::1]:8080".',
  );
}

/** Tells whether `wider` allows everything that `scope` allows. */
export function netCovers(wider: string, scope: string): boolean {
  return covers(parseNetScope(wider), parseNetScope(scope));
}

export function covers(wider: NetScope, scope: NetScope): boolean {
  if (wider.port !== undefined && wider.port !== scope.port) return false;
  if (wider.host === "*" || wider.host === scope.host) return true;
  return wider.host.startsWith("*.") && scope.host.endsWith(wider.host.slice(1));
}

/** Tells whether a scope names one host, with no wildcard. */
export function isExact({ host }: NetScope): boolean {
  return !host.startsWith("*");
}

export function isWildcard(scope: string): boolean {
  return !isExact(parseNetScope(scope));
}

/** Returns the canonical spelling of a host, or undefined if `text` is not a host. */
export function canonicalHost(text: string): string | undefined {
  if (!/^(\[[\da-f:.]+\]|[^\s\p{C}:/\\?#@%*[\]]+)$/iu.test(text)) return undefined;
  const host = URL.parse(`http://${text}`)?.hostname.replace(/\.$/, "");
  if (!host || host.length > 253) return undefined;
  return /^(\[.+\]|[\w-]+(\.[\w-]+)*)$/.test(host) ? host : undefined;
}

export function isAddress(host: string): boolean {
  return /^(\[.*\]|\d+\.\d+\.\d+\.\d+)$/.test(host);
}

function readScope(text: string): NetScope | undefined {
  const [, name, digits] = /^(\[.*\]|[^:]*)(?::(\d{1,5}))?$/.exec(text) ?? [];
  const host = name === undefined ? undefined : readHost(name);
  if (!host) return undefined;
  if (digits === undefined) return { host };
  const port = Number(digits);
  return port >= 1 && port <= 65535 ? { host, port } : undefined;
}

function readHost(name: string): string | undefined {
  if (name === "*") return name;
  if (!name.startsWith("*.")) return canonicalHost(name);
  const domain = canonicalHost(name.slice(2));
  return domain && !isAddress(domain) ? `*.${domain}` : undefined;
}
