import { inRange, isLoopback, stripBrackets } from "./addresses.ts";

/** Returns the proxy that the user's environment variables select for a host, if there is one. */
export function findParentProxy(
  { host, port, secure }: { host: string; port: number; secure: boolean },
  variable: (name: string) => string | undefined = Deno.env.get,
): URL | undefined {
  const setting = (name: string): string => variable(name) || variable(name.toUpperCase()) || "";
  const chosen = setting(secure ? "https_proxy" : "http_proxy") || setting("all_proxy");
  const isLocal = host === "localhost" || isLoopback(host);
  const exempt = setting("no_proxy").toLowerCase().split(/[\s,]+/).filter(Boolean);
  if (!chosen || isLocal || exempt.some((entry) => exempts(entry, host, port))) return undefined;
  const proxy = new URL(chosen.includes("://") ? chosen : `http://${chosen}`);
  // An unsupported proxy is an error, because bypassing the user's proxy would be worse.
  if (!/^https?:$/.test(proxy.protocol)) throw new Error(`${proxy.protocol} is not supported.`);
  return proxy;
}

/** Builds the header for the credentials in a proxy's URL. The tool never sees it. */
export function credentialsFor({ username, password }: URL): [string, string][] {
  if (!username && !password) return [];
  const bytes = `${username}:${password}`.replace(
    /%([\da-f]{2})/gi,
    (_, digits) => String.fromCharCode(parseInt(digits, 16)),
  );
  return [["Proxy-Authorization", `Basic ${btoa(bytes)}`]];
}

function exempts(entry: string, host: string, port: number): boolean {
  if (entry === "*" || entry === stripBrackets(host) || inRange(host, entry)) return true;
  const domain = entry.replace(/^\*?\./, "");
  return [host, `${host}:${port}`].some((name) => name === domain || name.endsWith(`.${domain}`));
}
