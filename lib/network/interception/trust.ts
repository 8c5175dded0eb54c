import { getCACertificates } from "node:tls";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([\sA-Za-z\d+/=]+)-----END CERTIFICATE-----/g;

/** The certificate authorities that the user trusts, in PEM. */
export interface Trust {
  all: string[];
  /** Those that the runtime does not know by itself. Each one given slows a new connection. */
  added: string[];
}

/** Gathers the runtime's authorities, the system's, and those in the user's `files`. */
export function gatherTrust(files: string[]): Trust {
  const builtIn = byContent(getCACertificates("bundled"));
  const texts = files.flatMap((file) => {
    try {
      return Deno.readTextFileSync(file);
    } catch {
      // No client of the user's can trust what such a file holds either.
      return [];
    }
  });
  const others = [...byContent([...getCACertificates("system"), ...texts])];
  const added = others.filter(([content]) => !builtIn.has(content)).map(([, pem]) => pem);
  return { all: [...builtIn.values(), ...added], added };
}

/** Only certificates are taken, because a file may hold a private key beside them. */
function byContent(texts: string[]): Map<string, string> {
  const found = texts.flatMap((text) => [...text.matchAll(CERTIFICATE)]);
  return new Map(found.map(([pem, content]) => [content.replace(/\s/g, ""), pem]));
}
