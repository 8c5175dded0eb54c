import {
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  PARSE_ERROR,
} from "@modelcontextprotocol/server";
import { messageOf } from "../../errors/failure.ts";
import { isJsonObject, type Json, parseExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { JsonScanner } from "./json_scanner.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });

/** The JSON-RPC error that answers a message which cannot be served. */
export class Rejection {
  readonly jsonrpc = "2.0";
  constructor(readonly id: Json, readonly error: { code: number; message: string }) {}
}

/** One message as it arrives. The SDK's own reader rounds integers and hangs up on a long one. */
export class Incoming {
  #chunks: Uint8Array[] = [];
  #bytes = 0;
  #scanner?: JsonScanner;

  get oversized(): boolean {
    return this.#bytes > LIMITS.messageBytes;
  }

  push(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    this.#scanner?.push(chunk);
    this.#chunks.push(chunk);
    // Nothing shorter can pass a limit, so most messages are never scanned.
    if (this.#bytes > LIMITS.messageDepth) this.#scan();
    if (this.oversized || this.#excess()) this.#chunks = [];
  }

  /** Returns the JSON that was sent, or nothing if the text was blank. */
  json(): Json | Rejection | undefined {
    const excess = this.oversized
      ? `is ${this.#bytes} bytes long; the limit is ${LIMITS.messageBytes}`
      : this.#excess();
    if (excess) {
      return this.#reject(
        INVALID_REQUEST,
        `The message ${excess}. A tool's arguments may be ${LIMITS.argumentBytes} bytes and ` +
          `${LIMITS.argumentDepth} levels deep, and a source ${LIMITS.sourceBytes} bytes. Send less.`,
      );
    }
    try {
      const text = decoder.decode(this.#joined());
      return text.trim() ? parseExact(text) : undefined;
    } catch (error) {
      const cause = messageOf(error).toWellFormed();
      return this.#reject(PARSE_ERROR, `The message is not JSON in UTF-8: ${cause}.`);
    }
  }

  /** Also checks that the JSON is a message, because the SDK drops a malformed one in silence. */
  message(): JSONRPCMessage | Rejection | undefined {
    const json = this.json();
    if (json === undefined || json instanceof Rejection || isMessage(json)) return json;
    return this.#reject(
      INVALID_REQUEST,
      'The message is not JSON-RPC. Send one object a line, with "jsonrpc": "2.0", a "method", ' +
        'an "id" that is a string or an integer below 2^53, and "params" that are an object.',
    );
  }

  #excess(): string | undefined {
    const { depth = 0, values = 0 } = this.#scanner ?? {};
    if (depth > LIMITS.messageDepth) return `is more than ${LIMITS.messageDepth} levels deep`;
    if (values > LIMITS.messageValues) return `holds more than ${LIMITS.messageValues} values`;
  }

  #scan(): JsonScanner {
    if (!this.#scanner) {
      this.#scanner = new JsonScanner();
      for (const chunk of this.#chunks) this.#scanner.push(chunk);
    }
    return this.#scanner;
  }

  #joined(): Uint8Array {
    if (this.#chunks.length === 1) return this.#chunks[0];
    const whole = new Uint8Array(this.#bytes);
    let at = 0;
    for (const chunk of this.#chunks) {
      whole.set(chunk, at);
      at += chunk.length;
    }
    return whole;
  }

  #reject(code: number, message: string): Rejection {
    try {
      return new Rejection(parseExact(this.#scan().requestId ?? "null"), { code, message });
    } catch {
      return new Rejection(null, { code, message });
    }
  }
}

function isMessage(value: unknown): value is JSONRPCMessage {
  if (!isJsonObject(value)) return false;
  if (!("method" in value)) return isJSONRPCResponse(value);
  return "id" in value ? isJSONRPCRequest(value) : isJSONRPCNotification(value);
}
