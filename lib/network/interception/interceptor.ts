import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { messageOf } from "../../errors/failure.ts";
import { isLoopback } from "../addresses.ts";
import { bindsHost, type BoundSecret } from "../binding.ts";
import { closeOnAbort, type Peer, peerOf, splice } from "../dial.ts";
import type { HostAllowlist } from "../host_allowlist.ts";
import type { ConnectionHandler } from "../loopback_server.ts";
import { isExact, parseNetScope } from "../scopes.ts";
import { Authority } from "./authority.ts";
import { peekServerName, TLS_HANDSHAKE } from "./client_hello.ts";
import { Notices } from "./notices.ts";
import { PeerStream } from "./peer_stream.ts";
import { type Spelling, spellingsOf } from "./redactor.ts";
import { relay, type Terms } from "./relay.ts";
import { openRoute, openVerified, type Route } from "./route.ts";
import { gatherTrust, type Trust } from "./trust.ts";

const REQUEST_LINE = /^[A-Z-]+ \//;
/** A client that is silent for this long may be waiting for the host to speak, as in SMTP. */
const SILENCE_MS = 250;
/** A value that a command has replaced may still be valid, so the last few are all redacted. */
const MAX_VALUES = 32;

/**
 * Stands between one worker and the hosts to which its secrets are bound. It puts the real values
 * into requests, and takes them out of answers.
 */
export class Interceptor {
  readonly notices = new Notices();
  readonly #secrets: BoundSecret[];
  readonly #authority: Authority;
  readonly #trust: Trust;
  readonly #spellings = new Map<string, Spelling[]>();

  private constructor(secrets: BoundSecret[], authority: Authority, trust: Trust) {
    this.#secrets = secrets;
    this.#authority = authority;
    this.#trust = trust;
  }

  /** `certificateFiles` hold the authorities that the user trusts besides the system's. */
  static async create(secrets: BoundSecret[], certificateFiles: string[]): Promise<Interceptor> {
    const authority = await Authority.create();
    // Issuing these while the worker starts spares its first request the wait.
    const scopes = secrets.flatMap(({ binding }) => binding.hosts.map(parseNetScope));
    for (const { host } of scopes.filter(isExact)) authority.contextFor(host).catch(() => {});
    return new Interceptor(secrets, authority, gatherTrust(certificateFiles));
  }

  /** All the authorities that the worker must trust, as the text of one file. */
  get certificates(): string {
    return `${[this.#authority.pem, ...this.#trust.all].join("\n")}\n`;
  }

  /** Whether a secret is bound to this machine itself. */
  get bindsLoopback(): boolean {
    return this.#secrets.flatMap(({ binding }) => binding.hosts.map(parseNetScope))
      .some(({ host }) => /(^|\.)localhost$/.test(host) || isLoopback(host));
  }

  binds(host: string, port: number): boolean {
    return this.#secrets.some(({ binding }) => bindsHost(binding, host, port));
  }

  /** Returns the handler for a connection that ignores the proxy, if it may be to a bound host. */
  async handlerFor(
    { host, port }: { host: string; port: number },
    allowlist: HostAllowlist,
  ): Promise<ConnectionHandler | undefined> {
    const hosts = await allowlist.hostsAt(host, port, (name) => this.binds(name, port));
    if (hosts.size === 0) return undefined;
    // The tool takes its connection for made, so it will not try the host's other addresses itself.
    const addresses = [...new Set([host, ...[...hosts.values()].flat()])];
    const route = { host, names: [...hosts.keys()], port, addresses };
    return ({ connection, signal }) => this.serve(peerOf(connection), { ...route, signal });
  }

  /** Serves a connection. Unless it turns out to be HTTP for a bound host, it passes unopened. */
  async serve(client: Peer, route: Route): Promise<void> {
    const opening = await firstBytes(client, route);
    if (!(opening instanceof Uint8Array)) return await splice(client, opening);
    if (opening.length === 0) return;
    if (opening[0] === TLS_HANDSHAKE) {
      const host = await peekServerName(client.reader) ?? route.host;
      if (route.names.includes(host)) return await this.#serveTls(client, route, host);
    } else if (
      !route.proxy && route.addresses.every(isLoopback) &&
      REQUEST_LINE.test(String.fromCharCode(...opening.subarray(0, 32)))
    ) return await this.#servePlain(client, route);
    const target = await openRoute(route);
    closeOnAbort(target.connection, route.signal);
    await splice(client, target);
  }

  async #serveTls(client: Peer, route: Route, host: string): Promise<void> {
    // A client that rejects the certificate may fail its call before its alert has been read here.
    const withdraw = this.notices.add(
      `The tool opened TLS to ${host} and sent no request. A secret is bound to that host, so ` +
        "toolkiln's proxy answers with a certificate of its own. A client that pins " +
        "certificates, brings its own authorities or needs HTTP/2 cannot use a bound secret. " +
        "Have it trust the file that SSL_CERT_FILE names.",
    );
    const secure = new TLSSocket(new PeerStream(client) as unknown as Socket, {
      isServer: true,
      secureContext: await this.#authority.contextFor(host),
      ALPNProtocols: ["http/1.1"],
    });
    const authority = route.port === 443 ? host : `${host}:${route.port}`;
    await relay(secure, {
      connect: () => openVerified(route, host, this.#trust),
      termsFor: () => {
        withdraw();
        return this.#termsFor(authority, { host, port: route.port });
      },
      onError: (error) => this.#report(authority, error),
    });
  }

  async #servePlain(client: Peer, route: Route): Promise<void> {
    const { names, port } = route;
    await relay(new PeerStream(client), {
      connect: async () => new PeerStream(await openRoute(route)),
      termsFor: async ({ headers: { host: authority = route.host } }: IncomingMessage) => {
        const host = URL.parse(`http://${authority}`)?.hostname ?? "";
        if (names.includes(host)) {
          return await this.#termsFor(port === 80 ? host : `${host}:${port}`, { host, port });
        }
        return { ...await this.#termsFor(authority, { host: names[0], port }), substitutions: [] };
      },
      onError: (error) => this.#report(`${route.host}:${port}`, error),
    });
  }

  async #termsFor(
    authority: string,
    { host, port }: { host: string; port: number },
  ): Promise<Terms> {
    const bound = this.#secrets.filter(({ binding }) => bindsHost(binding, host, port));
    const substitutions = await Promise.all(
      bound.map(async (secret) => ({ secret, value: await secret.value() })),
    );
    for (const { secret, value } of substitutions) {
      const spellings = this.#spellings.get(value) ?? spellingsOf(value, secret.placeholder);
      this.#spellings.delete(value);
      this.#spellings.set(value, spellings);
    }
    const [oldest] = this.#spellings.keys();
    const spellings = [...this.#spellings.values()].flat();
    if (this.#spellings.size > MAX_VALUES) this.#spellings.delete(oldest);
    return { authority, substitutions, spellings };
  }

  #report(authority: string, error: unknown): void {
    this.notices.add(`toolkiln's proxy ended a request to ${authority}: ${messageOf(error)}`);
  }
}

/** Returns what the client sends first, or a connection to the host if the host speaks first. */
async function firstBytes(client: Peer, route: Route): Promise<Uint8Array | Peer> {
  const sent = client.reader.peek();
  const silence = Promise.withResolvers<void>();
  const timer = setTimeout(silence.resolve, SILENCE_MS);
  const early = await Promise.race([sent, silence.promise]).finally(() => clearTimeout(timer));
  if (early) return early;
  const target = await openRoute(route);
  closeOnAbort(target.connection, route.signal);
  const first = await Promise.race([sent, target.reader.peek().then(() => target)]);
  if (first !== target) target.connection[Symbol.dispose]();
  return first;
}
