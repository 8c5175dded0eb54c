import { covers, isAddress, isExact, type NetScope, parseNetScope } from "./scopes.ts";
import { canonicalAddress, isPublic, stripBrackets } from "./addresses.ts";

/** Looks up a name's addresses. An unknown name gives an empty list. */
export type Resolver = (name: string) => Promise<string[]>;

const MAX_LOOKUPS = 4096;

/**
 * Decides where one sandboxed process tree may connect. A host that a scope names exactly may be at
 * any address. A host that only a wildcard covers must be at a public address, so that `*` does not
 * open the local network.
 */
export class HostAllowlist {
  readonly #scopes: NetScope[];
  readonly #onRefusal: (value: string) => void;
  readonly #resolve: Resolver;
  /** Remembers each lookup, because a program that resolves a name then connects by address. */
  readonly #lookups = new Map<string, string[]>();

  constructor(scopes: string[], onRefusal: (value: string) => void, resolve: Resolver = lookUp) {
    this.#scopes = scopes.map(parseNetScope).map((scope) =>
      isAddress(scope.host) ? { ...scope, host: canonicalAddress(scope.host) } : scope
    );
    this.#onRefusal = onRefusal;
    this.#resolve = resolve;
  }

  /**
   * Returns a host's addresses with IPv4 first, or undefined if the host is refused. Without
   * `port`, a scope for any port of the host is enough. A name that no scope covers is never
   * resolved.
   */
  async addressesOf(host: string, port?: number): Promise<string[] | undefined> {
    const scopes = this.#scopesCovering(isAddress(host) ? canonicalAddress(host) : host, port);
    const addresses = scopes.length > 0 ? await this.#resolveHost(host) : [];
    if (scopes.some(isExact) || scopes.length > 0 && addresses.every(isPublic)) {
      this.#lookups.delete(host);
      this.#lookups.set(host, addresses);
      const [oldest] = this.#lookups.keys();
      if (this.#lookups.size > MAX_LOOKUPS) this.#lookups.delete(oldest);
      return addresses;
    }
    this.#onRefusal(port === undefined ? host : `${host}:${port}`);
  }

  /** Tells whether a direct connection to an address is allowed. */
  async allowsAddress(address: string, port: number): Promise<boolean> {
    const allows = (host: string): boolean =>
      this.#scopesCovering(host, port).some((scope) => isExact(scope) || isPublic(address));
    const names = [...this.#lookups].filter(([, found]) => found.includes(address));
    if (allows(address) || names.some(([name]) => allows(name))) return true;
    // A program finds a name in the hosts file without a DNS query, so no lookup was recorded.
    for (const scope of this.#scopes.filter(isExact)) {
      if (allows(scope.host) && (await this.#resolveHost(scope.host)).includes(address)) {
        return true;
      }
    }
    this.#onRefusal(
      `${names.at(-1)?.[0] ?? (address === "[::1]" ? "localhost" : address)}:${port}`,
    );
    return false;
  }

  /**
   * Returns the `wanted` hosts that a tool may mean by an address that it is allowed to connect to,
   * each with the addresses at which it may reach that host.
   */
  async hostsAt(
    address: string,
    port: number,
    wanted: (host: string) => boolean,
  ): Promise<Map<string, string[]>> {
    const own = ["127.0.0.1", "[::1]"].includes(address) ? [address, "localhost"] : [address];
    const hosts = new Map(own.filter(wanted).map((host) => [host, [address]]));
    const named = [
      ...this.#lookups.keys(),
      ...this.#scopes.filter(isExact).map(({ host }) => host),
    ];
    for (const host of new Set(named)) {
      if (!wanted(host) || this.#scopesCovering(host, port).length === 0) continue;
      const addresses = this.#lookups.get(host) ?? await this.#resolveHost(host);
      if (addresses.includes(address)) hosts.set(host, addresses);
    }
    return hosts;
  }

  #scopesCovering(host: string, port?: number): NetScope[] {
    return this.#scopes.filter((scope) => covers(scope, { host, port: port ?? scope.port }));
  }

  async #resolveHost(host: string): Promise<string[]> {
    if (isAddress(host)) return [canonicalAddress(host)];
    if (host === "localhost" || host.endsWith(".localhost")) return ["127.0.0.1", "[::1]"];
    const addresses = (await this.#resolve(host)).map(canonicalAddress);
    return addresses.sort((a, b) =>
      Number(a !== stripBrackets(a)) - Number(b !== stripBrackets(b))
    );
  }
}

async function lookUp(name: string): Promise<string[]> {
  const { lookup } = await import("node:dns/promises");
  const found = await lookup(name, { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}
