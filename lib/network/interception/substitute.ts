import { Buffer } from "node:buffer";
import type { BoundSecret } from "../binding.ts";
import type { Head } from "../http_message.ts";
import { percentEncode } from "./redactor.ts";

/**
 * A host may store or publish any other field, as it does a search term or a file's name, so the
 * value goes only where the name says that a credential belongs.
 */
const CREDENTIAL_FIELD =
  /(?:(?:key|token|secret|app|client)[-_]?id|key|token|secret|password|credentials?|auth|authorization|authentication|cookie|jwt)$/i;
const BASIC = /^(basic +)(\S+)$/i;

export interface Substitution {
  secret: BoundSecret;
  value: string;
}

export function substituteHeaders(
  headers: Head["headers"],
  substitution: Substitution,
): Head["headers"] {
  const { secret: { placeholder }, value } = substitution;
  const put = (text: string): string =>
    text.replaceAll(placeholder, () => Buffer.from(value).toString("latin1"));
  return headers.map(([name, text]) => {
    if (!carries(name, substitution)) return [name, text];
    const [, scheme, encoded = ""] = BASIC.exec(text) ?? [];
    const login = Buffer.from(encoded, "base64").toString("latin1");
    return [name, login.includes(placeholder) ? scheme + btoa(put(login)) : put(text)];
  });
}

/** Leaves all other parameters exactly as they are, because they may be signed. */
export function substituteQuery(target: string, substitution: Substitution): string {
  const { secret: { placeholder }, value } = substitution;
  const start = target.indexOf("?") + 1;
  if (start === 0) return target;
  const parameters = target.slice(start).split("&").map((parameter) => {
    const [name] = parameter.split("=", 1);
    if (name === parameter || !carries(name, substitution)) return parameter;
    return name + parameter.slice(name.length).replaceAll(placeholder, percentEncode(value));
  });
  return target.slice(0, start) + parameters.join("&");
}

/** Quotes the value as the body's media type needs. */
export function substituteBody(body: Buffer, type: string, substitution: Substitution): Buffer {
  const { secret: { placeholder }, value } = substitution;
  const quoted = /x-www-form-urlencoded/i.test(type)
    ? percentEncode(value)
    : /json/i.test(type)
    ? JSON.stringify(value).slice(1, -1)
    : value;
  const bytes = Buffer.from(quoted).toString("latin1");
  return Buffer.from(body.toString("latin1").replaceAll(placeholder, () => bytes), "latin1");
}

function carries(name: string, { secret: { binding } }: Substitution): boolean {
  return CREDENTIAL_FIELD.test(name) || (binding.fields?.includes(name.toLowerCase()) ?? false);
}
