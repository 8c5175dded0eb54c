import {
  isInitializeRequest,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { httpError } from "./http_auth.ts";

const RETENTION = { idleMs: 30 * 60_000, sessions: 1_000 };

interface Session {
  transport: WebStandardStreamableHTTPServerTransport;
  /** Requests and streams that have not ended. */
  open: number;
  expiry?: ReturnType<typeof setTimeout>;
}

/** Clients with the older handshake need a session for notifications, prompts and cancellation. */
export class Sessions {
  /** The sessions are kept in order of use, with the least recent first. */
  readonly #sessions = new Map<string, Session>();

  constructor(
    readonly newServer: () => McpServer,
    readonly retention: typeof RETENTION = RETENTION,
  ) {}

  /** `ended` settles when the response has been sent in full, or the client has gone. */
  async fetch(
    request: Request,
    { parsedBody, ended }: { parsedBody: unknown; ended: Promise<unknown> },
  ): Promise<Response> {
    let id = request.headers.get("mcp-session-id");
    if (id === null) {
      if (!isInitializeRequest(parsedBody)) {
        return httpError(400, "The request has no Mcp-Session-Id. Send initialize to get one.");
      }
      if (!this.#makeRoom()) {
        return httpError(
          503,
          `All ${this.retention.sessions} sessions are in use. Try again later.`,
        );
      }
      id = await this.#start();
    }
    const session = this.#sessions.get(id);
    if (!session) return httpError(404, "That session has ended. Send initialize for a new one.");

    const { transport } = session;
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    clearTimeout(session.expiry);
    session.open++;
    ended.finally(() => {
      if (--session.open > 0 || !this.#sessions.has(id)) return;
      session.expiry = setTimeout(() => transport.close(), this.retention.idleMs);
    });
    const response = await transport.handleRequest(request, { parsedBody });
    if (!transport.sessionId) await transport.close();
    // A cancelled request is never answered, so the SDK would hold its stream open for good.
    const { method, params } = (parsedBody ?? {}) as Cancellation;
    if (method === "notifications/cancelled" && response.ok) {
      transport.closeSSEStream(params?.requestId ?? "");
    }
    return response;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map(({ transport }) => transport.close()));
  }

  #makeRoom(): boolean {
    if (this.#sessions.size < this.retention.sessions) return true;
    const idlest = this.#sessions.values().find(({ open }) => open === 0);
    idlest?.transport.close();
    return idlest !== undefined;
  }

  async #start(): Promise<string> {
    const id = crypto.randomUUID();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
    });
    const session: Session = { transport, open: 0 };
    transport.onclose = () => {
      clearTimeout(session.expiry);
      this.#sessions.delete(id);
    };
    this.#sessions.set(id, session);
    await this.newServer().connect(transport);
    return id;
  }
}

interface Cancellation {
  method?: unknown;
  params?: { requestId?: RequestId };
}
