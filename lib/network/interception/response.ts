import { Buffer } from "node:buffer";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip, createZstdDecompress } from "node:zlib";
import { LIMITS } from "../../product/limits.ts";
import type { Head } from "../http_message.ts";
import { endToEndHeaders, without } from "./headers.ts";
import { Redactor, type Spelling } from "./redactor.ts";

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
  ["zstd", createZstdDecompress],
]);
const NOTHING = Buffer.alloc(0);

export function isDecodable(coding: string): boolean {
  return DECODERS.has(coding.trim().toLowerCase());
}

export function redactHeaders(answer: IncomingMessage, redactor: Redactor): Head["headers"] {
  return endToEndHeaders(answer.rawHeaders.map((text) => redactor.text(text)));
}

/** Passes a host's answer on to the tool, decompressed, and with no real value left in it. */
export async function relayResponse(
  answer: IncomingMessage,
  response: ServerResponse,
  spellings: Spelling[],
): Promise<void> {
  const redactor = new Redactor(spellings);
  const headers = redactHeaders(answer, redactor);
  const status = answer.statusCode!;
  const writeHead = (list: Head["headers"]): ServerResponse =>
    response.writeHead(status, redactor.text(answer.statusMessage ?? ""), list.flat());
  const length = Number(answer.headers["content-length"] ?? NaN);
  if (response.req.method === "HEAD" || status === 204 || status === 304 || length === 0) {
    answer.resume();
    return void writeHead(headers).end();
  }
  const body = decode(answer);
  const unsized = without(headers, /^content-(length|encoding)$/i);
  if (body === answer && length <= LIMITS.boundBodyBytes) {
    const whole = redactor.push(Buffer.concat(await Array.fromAsync(body)), { last: true });
    return void writeHead([...unsized, ["Content-Length", `${whole.length}`]]).end(whole);
  }
  const keepsLength = body === answer && length > 0;
  writeHead(keepsLength ? headers : unsized).flushHeaders();
  await stream(body, response, new Redactor(spellings, { keepsLength }));
}

function decode(answer: IncomingMessage): Readable {
  const { "content-encoding": content = "", "transfer-encoding": transfer = "" } = answer.headers;
  const codings = `${content},${transfer}`.toLowerCase().split(",").map((one) => one.trim())
    .filter((coding) => !["", "identity", "chunked"].includes(coding));
  if (!codings.every(isDecodable)) {
    throw new Error("The answer is in a content coding that cannot be searched for the secret.");
  }
  // An error anywhere in a pipeline ends its last stream too, where it is reported.
  return codings.reduceRight<Readable>(
    (coded, coding) => pipeline(coded, DECODERS.get(coding)!(), () => {}),
    answer,
  );
}

async function stream(body: Readable, response: ServerResponse, redactor: Redactor): Promise<void> {
  const closed = new AbortController();
  response.once("close", () => closed.abort());
  for await (const chunk of body) {
    const settled = redactor.push(chunk);
    // An empty write would stall the TLS socket.
    if (settled.length > 0 && !response.write(settled)) await once(response, "drain", closed);
  }
  response.end(redactor.push(NOTHING, { last: true }));
}
