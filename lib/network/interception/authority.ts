// The certificate library needs this to be loaded before it.
import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { createSecureContext, type SecureContext } from "node:tls";
import { stripBrackets } from "../addresses.ts";
import { isAddress } from "../scopes.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
/** A kept-alive worker can run for months. The key ends with the worker in any case. */
const VALID_DAYS = 365;
const MAX_HOSTS = 256;

/** A certificate authority for one worker. Its key cannot be exported, and is never stored. */
export class Authority {
  readonly #certificate: x509.X509Certificate;
  readonly #keys: CryptoKeyPair;
  readonly #contexts = new Map<string, Promise<SecureContext>>();

  private constructor(certificate: x509.X509Certificate, keys: CryptoKeyPair) {
    this.#certificate = certificate;
    this.#keys = keys;
  }

  static async create(): Promise<Authority> {
    const keys = await crypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);
    const certificate = await x509.X509CertificateGenerator.createSelfSigned({
      ...commonFields(),
      name: "CN=toolkiln proxy for bound secrets",
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true, 0, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
        // Python 3.13 and later refuse a chain that lacks key identifiers.
        await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    return new Authority(certificate, keys);
  }

  get pem(): string {
    return this.#certificate.toString("pem");
  }

  /** Returns what a TLS server needs in order to stand in for `host`. */
  contextFor(host: string): Promise<SecureContext> {
    if (this.#contexts.size >= MAX_HOSTS) this.#contexts.clear();
    return this.#contexts.getOrInsertComputed(host, () => this.#issue(host));
  }

  async #issue(host: string): Promise<SecureContext> {
    const keys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
    const certificate = await x509.X509CertificateGenerator.create({
      ...commonFields(),
      subject: "O=toolkiln",
      issuer: this.#certificate.subject,
      publicKey: keys.publicKey,
      signingKey: this.#keys.privateKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([
          { type: isAddress(host) ? "ip" : "dns", value: stripBrackets(host) },
        ]),
        await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(this.#keys.publicKey),
      ],
    });
    const key = await crypto.subtle.exportKey("pkcs8", keys.privateKey);
    return createSecureContext({
      cert: certificate.toString("pem"),
      key: x509.PemConverter.encode(key, "PRIVATE KEY"),
    });
  }
}

function commonFields(): { notBefore: Date; notAfter: Date; signingAlgorithm: typeof ALGORITHM } {
  return {
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
}
