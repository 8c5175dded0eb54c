import type { FetchLike } from "@modelcontextprotocol/client";
import { parseExact, stringifyExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { LineSplitter } from "../../text/line_splitter.ts";

/*
 * The SDK's HTTP transports use JSON.parse and JSON.stringify, which would round a 64-bit ID. So an
 * integer of that size passes through them as a string with a prefix that no server can guess.
 */

const PREFIX = `${crypto.randomUUID()}:`;
const WRAPPED = new RegExp(`"${PREFIX}(-?\\d+)"`, "g");
const LONG_DIGITS = /\d{16}/;
const TOO_LARGE = `It sent a message of over ${LIMITS.messageBytes / 2 ** 20} MiB.`;

/** Copies a value, with each bigint as such a string. */
export function wrapIntegers<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, item) => typeof item === "bigint" ? PREFIX + item : item),
  );
}

/** Puts the integers back into JSON text. */
export function unwrapIntegers(json: string): string {
  return json.includes(PREFIX) ? json.replace(WRAPPED, "$1") : json;
}

/** Unwraps the integers of each request, wraps those of each response, and bounds its messages. */
export function exactFetch(inner: FetchLike): FetchLike {
  return async (url, init) => {
    const body = typeof init?.body === "string" ? unwrapIntegers(init.body) : init?.body;
    const response = await inner(url, { ...init, body });
    if (!response.body || response.status !== 200) return response;
    const isStream = /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
    return new Response(
      isStream ? response.body.pipeThrough(wrapEvents()) : wrapJson(await readAll(response.body)),
      response,
    );
  };
}

function wrapJson(text: string): string {
  if (!LONG_DIGITS.test(text)) return text;
  try {
    return stringifyExact(wrapIntegers(parseExact(text)));
  } catch {
    // The SDK says what is wrong with it.
    return text;
  }
}

function wrapEvents(): TransformStream<Uint8Array, Uint8Array> {
  const lines = new LineSplitter(LIMITS.messageBytes);
  const encoder = new TextEncoder();
  const wrapLine = (line: string): string =>
    line.startsWith("data:") ? `data:${wrapJson(line.slice("data:".length))}\n` : `${line}\n`;
  return new TransformStream({
    transform(chunk, output) {
      const complete = lines.push(chunk);
      if (!complete) throw new Error(TOO_LARGE);
      output.enqueue(encoder.encode(complete.map(wrapLine).join("")));
    },
  });
}

async function readAll(body: ReadableStream<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of body) {
    text += decoder.decode(chunk, { stream: true });
    if (text.length > LIMITS.messageBytes) throw new Error(TOO_LARGE);
  }
  return text;
}
