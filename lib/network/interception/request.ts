import { Buffer } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { LIMITS } from "../../product/limits.ts";
import { bindsRequest } from "../binding.ts";
import type { Head } from "../http_message.ts";
import { endToEndHeaders, without } from "./headers.ts";
import { isDecodable } from "./response.ts";
import {
  substituteBody,
  substituteHeaders,
  substituteQuery,
  type Substitution,
} from "./substitute.ts";

const METHOD_OVERRIDE = /^x-(http-)?method(-override)?$/i;
/**
 * The proxy has answered `Expect` itself. A WebSocket's extensions, like unknown content codings,
 * would hide an echo from it.
 */
const NOT_FORWARDED = /^(host|expect|sec-websocket-extensions|http2-settings)$/i;

/** A tool's request, as it goes to the host. */
export interface Outgoing {
  path: string;
  headers: Head["headers"];
  /** The part of the body that has been read already. The rest is still in the request. */
  start: Buffer;
}

/** Puts the real values into a request, as far as their bindings allow. */
export async function rewriteRequest(
  request: IncomingMessage,
  { authority, substitutions }: { authority: string; substitutions: Substitution[] },
): Promise<Outgoing> {
  let path = request.url!;
  // A whole URL here would overrule the Host header.
  if (!path.startsWith("/") && path !== "*") throw new Error("The request's target is no path.");
  let headers = without(endToEndHeaders(request.rawHeaders), NOT_FORWARDED).map(offerDecodable);
  const methods = [
    request.method!,
    ...headers.filter(([name]) => METHOD_OVERRIDE.test(name)).map(([, method]) => method),
    ...new URLSearchParams(path.split("?")[1]).getAll("_method"),
  ];
  const allowed = substitutions.filter(({ secret: { binding } }) =>
    bindsRequest(binding, methods, path.split("?")[0])
  );
  for (const substitution of allowed) {
    headers = substituteHeaders(headers, substitution);
    path = substituteQuery(path, substitution);
  }
  headers.unshift(["Host", authority]);

  const chunked = request.headers["transfer-encoding"] !== undefined;
  const forBody = allowed.filter(({ secret }) => secret.binding.body);
  let start: Buffer = Buffer.alloc(0);
  if (forBody.length > 0 && (chunked || request.headers["content-length"])) {
    start = await readStart(request);
    if (start.length <= LIMITS.boundBodyBytes) {
      const type = request.headers["content-type"] ?? "";
      start = forBody.reduce((body, one) => substituteBody(body, type, one), start);
      headers = [...without(headers, /^content-length$/i), ["Content-Length", `${start.length}`]];
      return { path, headers, start };
    }
  }
  if (chunked) headers.push(["Transfer-Encoding", "chunked"]);
  return { path, headers, start };
}

function offerDecodable([name, value]: [string, string]): [string, string] {
  if (name.toLowerCase() !== "accept-encoding") return [name, value];
  const offers = value.split(",").filter((offer) => isDecodable(offer.split(";")[0]));
  return [name, offers.join(",").trim() || "identity"];
}

/** Reads the whole body, or stops once it has proved too long to hold. */
async function readStart(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    chunks.push(chunk);
    if ((length += chunk.length) > LIMITS.boundBodyBytes) break;
  }
  return Buffer.concat(chunks);
}
