import { isAbsolute } from "node:path";
import { Credentials } from "../../secrets/credentials.ts";
import { Mask } from "../../secrets/mask.ts";
import { isCredential } from "../../secrets/recognize.ts";
import { ServerSecrets } from "../../secrets/server_secrets.ts";
import type { Endpoint, Server } from "./server.ts";

/** The mask for the credentials in a server's variables, headers, arguments and address. */
export function maskFor(server: Server): Mask {
  const { values = {}, hidden = [] } = new ServerSecrets(server.store).get(server.id) ?? {};
  const mask = new Mask();
  for (const [name, value] of [...Object.entries(values), ...namedParts(server.endpoint)]) {
    if (!hidden.includes(name) && !isCredential(name.replaceAll("-", "_"), value)) continue;
    // A server may repeat a token without the scheme that goes before it in a header.
    hide(mask, name, value.replace(/^(?:Bearer|Basic|Token) +/i, ""));
  }
  return mask;
}

export function hide(mask: Mask, name: string, value: string): void {
  mask.add(new Credentials({ [name]: value }, () => true));
}

/** Each argument under the name of its flag, or each parameter of an address and then all of it. */
function namedParts(endpoint: Endpoint): [string, string][] {
  if ("url" in endpoint) return [...new URL(endpoint.url).searchParams, ["address", endpoint.url]];
  return endpoint.command.flatMap((word, index, words): [string, string][] => {
    const [, name, value] = /^-*([\w-]+)[=:] ?(?!\/\/)(.+)$/s.exec(word) ?? [];
    const flag = /^--([\w-]+)$/.exec(words[index - 1] ?? "")?.[1];
    const [label, text] = name ? [name, value] : [flag ?? "argument", word];
    return isAbsolute(text) || text.startsWith("--") ? [] : [[label, text]];
  });
}
