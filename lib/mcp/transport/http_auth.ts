import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { UsageFailure } from "../../errors/failure.ts";

export const TOKEN_VARIABLE = "TOOLKILN_TOKEN";
const HOSTS_VARIABLE = "TOOLKILN_HOSTS";

/** Who may speak to the HTTP server. */
export interface HttpAuth {
  token: string;
  /** No token was set, so the user must be shown this one. */
  generated: boolean;
  /** The names by which clients may know this server. */
  hosts: string[];
  /** It listens on every interface, so any address may be its own. DNS rebinding needs a name. */
  anyAddress: boolean;
}

export function readHttpAuth(
  hostname: string,
  env: (name: string) => string | undefined,
): HttpAuth {
  // A token that was read from a file ends in a line break.
  const token = env(TOKEN_VARIABLE)?.trim();
  if (token && !/^[!-~]+$/.test(token)) {
    throw new UsageFailure(
      `${TOKEN_VARIABLE} holds a space or a character outside ASCII, which no client can send. ` +
        "Choose another, or unset it to have one generated.",
    );
  }
  const named = (env(HOSTS_VARIABLE) ?? "").split(/[\s,]+/).filter(Boolean).map((host) => {
    const name = hostnameOf(host.includes("://") ? host : `http://${host}`);
    if (name && !name.includes("*")) return name;
    throw new UsageFailure(
      `${HOSTS_VARIABLE} holds ${JSON.stringify(host)}. List host names, separated by commas.`,
    );
  });
  const own = hostnameOf(`http://${bracketed(hostname)}`) ?? hostname;
  const anyAddress = own === "0.0.0.0" || own === "[::]";
  return {
    token: token || randomBytes(32).toString("base64url"),
    generated: !token,
    hosts: [...localhostAllowedHostnames(), ...(anyAddress ? [] : [own]), ...named],
    anyAddress,
  };
}

/** Tells whether other machines can reach the server, directly or through a proxy. */
export function isShared({ hosts, anyAddress }: HttpAuth): boolean {
  return anyAddress || hosts.some((host) => !localhostAllowedHostnames().includes(host));
}

/** Returns the error response for a request that may not pass, and nothing for one that may. */
export function checkRequest(auth: HttpAuth, headers: Headers): Response | undefined {
  const remedy = `If that is a name of this server, add it to ${HOSTS_VARIABLE}.`;
  const host = hostnameOf(`http://${headers.get("host") ?? ""}`) ?? "";
  if (!auth.hosts.includes(host) && !(auth.anyAddress && isIP(host.replace(/^\[|\]$/g, "")))) {
    return httpError(403, `The Host ${JSON.stringify(headers.get("host"))} is refused. ${remedy}`);
  }
  const origin = headers.get("origin");
  if (origin !== null && !auth.hosts.includes(hostnameOf(origin) ?? "")) {
    return httpError(403, `The Origin ${JSON.stringify(origin)} is refused. ${remedy}`);
  }
  const token = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
  if (timingSafeEqual(hash("sha256", token, "buffer"), hash("sha256", auth.token, "buffer"))) {
    return;
  }
  return httpError(
    401,
    `The token is ${token ? "wrong" : "missing"}. Send "Authorization: Bearer TOKEN" with the ` +
      `server's ${TOKEN_VARIABLE}.`,
    { "www-authenticate": `Bearer realm="toolkiln"${token ? ', error="invalid_token"' : ""}` },
  );
}

export function httpError(status: number, message: string, headers?: HeadersInit): Response {
  const body = { jsonrpc: "2.0", id: null, error: { code: -32000, message } };
  return Response.json(body, { status, headers });
}

export function bracketed(hostname: string): string {
  return hostname.includes(":") ? `[${hostname}]` : hostname;
}

function hostnameOf(url: string): string | undefined {
  return URL.parse(url)?.hostname;
}
