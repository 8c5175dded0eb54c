import { inRange, stripBrackets } from "./addresses.ts";

/** The proxy that the user's own settings choose for a host, if any. */
export function findParentProxy(
  { host, port, secure }: { host: string; port: number; secure: boolean },
  variable: (name: string) => string | undefined = Deno.env.get,
): URL | undefined {
  const setting = (name: string): string => variable(name) || variable(name.toUpperCase()) || "";
  const chosen = setting(secure ? "https_proxy" : "http_proxy") || setting("all_proxy");
  const isLocal = host === "localhost" || host === "[::1]" || inRange(host, "127.0.0.0/8");
  const exempt = setting("no_proxy").toLowerCase().split(/[\s,]+/).filter(Boolean);
  if (!chosen || isLocal || exempt.some((entry) => exempts(entry, host, port))) return undefined;
  const proxy = new URL(chosen.includes("://") ? chosen : `http://${chosen}`);
  // Going round a proxy that the user chose would be worse than failing.
  if (!/^https?:$/.test(proxy.protocol)) throw new Error(`${proxy.protocol} is not supported.`);
  return proxy;
}

/** The header that carries the credentials in a proxy's URL. The tool never sees them. */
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
