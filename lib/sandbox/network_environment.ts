import { tryStat } from "../files/stat.ts";
import type { Policy } from "./sandbox.ts";

/** Nothing listens here. On Linux the server connects whoever asks for it to the tree's proxy. */
export const VIRTUAL_PROXY_PORT = 1;

const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "AWS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
  "DENO_CERT",
];
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];

/**
 * Sends HTTP clients to the tree's proxy, which may need a `user:password`. They reach the loopback
 * directly, unless `loopbackToo` is set.
 */
export function proxyVariables(
  port: number,
  { login, loopbackToo }: { login?: string; loopbackToo?: boolean } = {},
): Record<string, string> {
  const proxy = `http://${login ? `${login}@` : ""}127.0.0.1:${port}`;
  const direct = loopbackToo ? "" : "localhost,127.0.0.1,::1";
  const named = { http_proxy: proxy, https_proxy: proxy, no_proxy: direct };
  return Object.fromEntries(
    Object.entries(named).flatMap(([name, value]) => [[name, value], [name.toUpperCase(), value]]),
  );
}

/** The user's own proxy settings, for a process that has no proxy of ours. */
export function usersProxyVariables(): Record<string, string> {
  return readVariables(PROXY_VARIABLES.flatMap((name) => [name, name.toUpperCase()]));
}

/** The user's own certificate settings and the files that they name, for a tool with `net`. */
export function certificates(
  { net }: Pick<Policy, "net">,
): { env: Record<string, string>; read: string[] } {
  if (net.length === 0) return { env: {}, read: [] };
  const env = readVariables(CERTIFICATE_VARIABLES);
  const read = Object.entries(env).flatMap(([name, value]) =>
    name === "SSL_CERT_DIR" ? value.split(":").flatMap(certificatesIn) : fileAt(value)
  );
  // Deno reads only its own variables.
  const [extra] = [env.DENO_CERT, env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap(fileAt);
  if (extra) env.DENO_CERT = extra;
  env.DENO_TLS_CA_STORE = Deno.env.get("DENO_TLS_CA_STORE") ?? "mozilla,system";
  return { env, read };
}

/** Points every client's setting for a file of certificate authorities at this one. */
export function trustOnly(file: string): Record<string, string> {
  const names = CERTIFICATE_VARIABLES.filter((name) => name !== "SSL_CERT_DIR");
  return Object.fromEntries(names.map((name) => [name, file]));
}

function readVariables(names: string[]): Record<string, string> {
  const pairs = names.map((name) => [name, Deno.env.get(name)]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

/**
 * Lists only the files that OpenSSL looks up by hash, because the folder may hold private keys too.
 */
function certificatesIn(folder: string): string[] {
  if (folder === "/etc/ssl/certs") return [];
  try {
    const names = [...Deno.readDirSync(folder)].map(({ name }) => name);
    return names.filter((name) => /^[\da-f]{8}\.\d+$/.test(name)).map((name) =>
      `${folder}/${name}`
    );
  } catch {
    return [];
  }
}

function fileAt(path: string | undefined): string[] {
  return path && tryStat(path)?.isFile ? [path] : [];
}
