import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestFormParams,
  type ElicitResult,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";

/** How long a user has to answer a prompt. */
export const PROMPT_MS = 10 * 60_000;
/** Some clients never show a prompt and give up on a call at 60 s. The reply must come before that. */
const FIRST_PROMPT_MS = 55_000;

/** One connected client: what it can do, and how to reach it in its protocol generation. */
export class Peer {
  readonly era: "legacy" | "modern";
  readonly #server: Server;
  readonly #mayAsk: boolean;
  /** Its requests that are changing the catalog now. */
  readonly #changing = new Set<ServerContext>();
  #showsPrompts = false;
  #announced?: Promise<void>;

  constructor(server: Server, { era, mayAsk }: { era: "legacy" | "modern"; mayAsk: boolean }) {
    this.#server = server;
    this.era = era;
    this.#mayAsk = mayAsk;
  }

  takesForms({ mcpReq }: ServerContext): boolean {
    const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
    const { elicitation } =
      (this.era === "modern"
        ? envelope?.[CLIENT_CAPABILITIES_META_KEY]
        : this.#server.getClientCapabilities()) ?? {};
    // An empty declaration means forms.
    return this.#mayAsk && !!elicitation && (!!elicitation.form || !elicitation.url);
  }

  /** Shows a form in the older generation. A client that fails or stays silent gave no answer. */
  async elicit(
    params: ElicitRequestFormParams,
    { mcpReq: { send, signal } }: ServerContext,
  ): Promise<ElicitResult | undefined> {
    const timeout = this.#showsPrompts ? PROMPT_MS : FIRST_PROMPT_MS;
    try {
      const answer = await send({ method: "elicitation/create", params }, { signal, timeout });
      this.#showsPrompts = true;
      return answer;
    } catch {
      return undefined;
    }
  }

  /** Holds the reply to `request` until the client has been told of any change that `work` made. */
  async changing<T>(request: ServerContext, work: () => Promise<T>): Promise<T> {
    this.#changing.add(request);
    try {
      return await work();
    } finally {
      this.#changing.delete(request);
      await this.#announced;
    }
  }

  announce(): void {
    // Over HTTP, only the request's own stream is sure to be open, and to be read before the reply.
    const request = this.#changing.values().find(({ mcpReq }) => !mcpReq.signal.aborted);
    const sent = request?.mcpReq.notify({ method: "notifications/tools/list_changed" }) ??
      this.#server.sendToolListChanged();
    // Sending fails only when the client has gone.
    this.#announced = sent.catch(() => {});
  }
}
