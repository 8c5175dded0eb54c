import {
  auth,
  type AuthOptions,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { join } from "node:path";
import { withLock } from "../../files/lock.ts";
import type { Mask } from "../../secrets/mask.ts";
import { ServerSecrets } from "../../secrets/server_secrets.ts";
import { hide } from "../registry/mask.ts";
import { folderOf, type Server } from "../registry/server.ts";

/** What the OAuth flow has learnt and been given. */
export interface Grant {
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  discovery?: OAuthDiscoveryState;
  tokens?: StoredOAuthTokens;
}

const AUTHORITY_TIMEOUT_MS = 30_000;

/** Presents a server's headers and OAuth token with each request, and renews the token. */
export class Authorization {
  /** What the server asked for, if it refused the last request for want of a token. */
  challenge?: Pick<AuthOptions, "resourceMetadataUrl" | "scope">;
  readonly #server: Server;
  readonly #url: URL;
  readonly #mask: Mask;
  readonly #secrets: ServerSecrets;
  #masked?: Grant;

  constructor(server: Server, url: string, mask: Mask) {
    [this.#server, this.#url, this.#mask] = [server, new URL(url), mask];
    this.#secrets = new ServerSecrets(server.store);
  }

  readonly fetch: FetchLike = async (url, init) => {
    // A redirect may lead elsewhere, and the credentials are for this server alone.
    if (new URL(url).origin !== this.#url.origin) return await fetch(url, init);
    const token = this.#grant()?.tokens?.access_token;
    let response = await this.#send(url, init);
    if (response.status === 401 && token && await this.#renew(token)) {
      await response.body?.cancel();
      response = await this.#send(url, init);
    }
    const { error, ...challenge } = extractWWWAuthenticateParams(response);
    const isRefused = response.status === 401 || error === "insufficient_scope";
    this.challenge = isRefused ? challenge : undefined;
    return response;
  };

  /** Runs the SDK's flow one step. It records in `grant` what it learns. */
  advance(
    grant: Grant,
    hooks: Pick<OAuthClientProvider, "redirectToAuthorization" | "state"> & { verifier?: string },
    options: Partial<AuthOptions> = {},
  ): Promise<"AUTHORIZED" | "REDIRECT"> {
    const provider: OAuthClientProvider = {
      ...hooks,
      redirectUrl: grant.redirectUrl,
      clientMetadata: {
        client_name: "toolkiln",
        redirect_uris: [grant.redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
      },
      sdkLogger: {},
      clientInformation: () => grant.client,
      saveClientInformation: (client) => void (grant.client = client),
      discoveryState: () => grant.discovery,
      saveDiscoveryState: (discovery) => void (grant.discovery = discovery),
      tokens: () => grant.tokens,
      saveTokens: (tokens) => void (grant.tokens = tokens),
      codeVerifier: () => hooks.verifier!,
      saveCodeVerifier: (verifier) => void (hooks.verifier = verifier),
    };
    const fetchFn: FetchLike = (url, init) =>
      fetch(url, { ...init, signal: AbortSignal.timeout(AUTHORITY_TIMEOUT_MS) });
    return auth(provider, { serverUrl: this.#url, fetchFn, ...options });
  }

  /** Nothing is stored for a server that has been removed meanwhile. */
  save(oauth: Grant): Promise<void> {
    return this.#secrets.update(this.#server.id, (before) => before && { ...before, oauth });
  }

  #send(url: string | URL, init?: RequestInit): Promise<Response> {
    const headers = new Headers(this.#secrets.get(this.#server.id)?.values);
    new Headers(init?.headers).forEach((value, name) => headers.set(name, value));
    const token = this.#grant()?.tokens?.access_token;
    if (token) headers.set("authorization", `Bearer ${token}`);
    // The SDK follows the redirects that are safe, and each comes through here again.
    return fetch(url, { ...init, headers, redirect: "manual" });
  }

  /**
   * Tells whether there is now a newer token than the one that was refused. A refresh token may be
   * good for one use only, so parallel calls and other toolkilns take turns.
   */
  #renew(refused: string): Promise<boolean> {
    return withLock(join(folderOf(this.#server), "token.lock"), async () => {
      const grant = structuredClone(this.#grant());
      if (grant?.tokens?.access_token !== refused) return true;
      const step = await this.advance(grant, { redirectToAuthorization() {} }).catch(() => {});
      if (step === "AUTHORIZED") await this.save(grant);
      return step === "AUTHORIZED";
    });
  }

  /** Every grant is read through here, so a token is in the mask before a server can repeat it. */
  #grant(): Grant | undefined {
    const grant = this.#secrets.get(this.#server.id)?.oauth as Grant | undefined;
    if (grant && grant !== this.#masked) {
      const { access_token, refresh_token, id_token } = grant.tokens ?? {};
      const { client_secret } = grant.client ?? {};
      const values = Object.entries({ access_token, refresh_token, id_token, client_secret });
      for (const [name, value] of values) if (value) hide(this.#mask, name, value);
      this.#masked = grant;
    }
    return grant;
  }
}
