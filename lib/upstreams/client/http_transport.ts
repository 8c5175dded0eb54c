import {
  type FetchLike,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

const BROKEN = {
  code: ProtocolErrorCode.InternalError,
  message: "The connection ended before the server had answered.",
};

/** Fails a request as soon as its stream is lost for good. The SDK would wait for its time limit. */
export class HttpTransport extends StreamableHTTPClientTransport {
  constructor(url: URL, fetch: FetchLike) {
    super(url, { fetch });
  }

  override send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    // The client ignores this answer if the request has had one already.
    const onRequestStreamEnd = (): void =>
      this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: BROKEN });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}
