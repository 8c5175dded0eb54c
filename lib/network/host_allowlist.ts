import { covers, isAddress, isExact, type NetScope, parseNetScope } from "./scopes.ts";
import { canonicalAddress, isPublic, stripBrackets } from "./addresses.ts";

/** A name's addresses, or none. */
export type Resolver = (name: string) => Promise<string[]>;

const MOST_REMEMBERED = 4096;

/**
 * Decides where one tree may connect. A host that a scope names may be anywhere. One that only a
 * wildcard covers must be at a public address.
 */
export class HostAllowlist {
  readonly #scopes: NetScope[];
  readonly #refused: (value: string) => void;
  readonly #resolve: Resolver;
  /** The names that the tree has looked up, because it then connects by address. */
  readonly #lookedUp = new Map<string, string[]>();

  constructor(scopes: string[], refused: (value: string) => void, resolve: Resolver = lookUp) {
    this.#scopes = scopes.map(parseNetScope).map((scope) =>
      isAddress(scope.host) ? { ...scope, host: canonicalAddress(scope.host) } : scope
    );
    this.#refused = refused;
    this.#resolve = resolve;
  }

  /**
   * The addresses at which to reach a host, IPv4 first, or nothing if it is refused. With no port,
   * a scope for any port of the host will do. A name that is not granted is never looked up.
   */
  async addressesOf(host: string, port?: number): Promise<string[] | undefined> {
    const scopes = this.#covering(isAddress(host) ? canonicalAddress(host) : host, port);
    const addresses = scopes.length > 0 ? await this.#locate(host) : [];
    if (scopes.some(isExact) || scopes.length > 0 && addresses.every(isPublic)) {
      this.#lookedUp.delete(host);
      this.#lookedUp.set(host, addresses);
      const [oldest] = this.#lookedUp.keys();
      if (this.#lookedUp.size > MOST_REMEMBERED) this.#lookedUp.delete(oldest);
      return addresses;
    }
    this.#refused(port === undefined ? host : `${host}:${port}`);
  }

  /** Whether the tree may connect straight to an address. */
  async allowsAddress(address: string, port: number): Promise<boolean> {
    const allows = (host: string): boolean =>
      this.#covering(host, port).some((scope) => isExact(scope) || isPublic(address));
    const names = [...this.#lookedUp].filter(([, found]) => found.includes(address));
    if (allows(address) || names.some(([name]) => allows(name))) return true;
    // A name in the hosts file is found without asking the server.
    for (const scope of this.#scopes.filter(isExact)) {
      if (allows(scope.host) && (await this.#locate(scope.host)).includes(address)) return true;
    }
    this.#refused(`${names.at(-1)?.[0] ?? (address === "[::1]" ? "localhost" : address)}:${port}`);
    return false;
  }

  #covering(host: string, port?: number): NetScope[] {
    return this.#scopes.filter((scope) => covers(scope, { host, port: port ?? scope.port }));
  }

  async #locate(host: string): Promise<string[]> {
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
