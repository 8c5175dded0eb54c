const ADDRESS = /\b([a-z][a-z0-9+]{1,15}:\/\/)([^\s"'`<>]+)/gi;

/**
 * Removes credentials from an installer's output. Registries take tokens in a URL's user, path and
 * query alike, so only the host is kept. `secrets` are removed wherever they stand.
 */
export function redact(text: string, secrets: string[] = []): string {
  const hidden = secrets.filter(Boolean).reduce((all, one) => all.replaceAll(one, "***"), text);
  return hidden.replace(ADDRESS, (_address, scheme: string, rest: string) => {
    const closing = /[).,:;]{0,3}$/.exec(rest)![0];
    const address = rest.slice(0, rest.length - closing.length).replace(/^[^/]*@/, "");
    const host = /^[^/?#]*/.exec(address)![0];
    // A password with a bare slash in it leaves something here that is no host.
    if (!/^(\[.*\]|[^:]*)(:\d+)?$/.test(host)) return `${scheme}…${closing}`;
    return `${scheme}${host}${address.length > host.length + 1 ? "/…" : ""}${closing}`;
  });
}
