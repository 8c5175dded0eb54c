import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Answer, ApprovalRequest } from "../kiln/kiln.ts";
import { type Dialog, dialogOf, PROMPT_MS } from "./approval/dialogs.ts";
import { buildForm, readAnswer } from "./approval/form.ts";

/** Some clients never show a prompt and give up on a call at 60 s. The reply must come before that. */
const FIRST_PROMPT_MS = 55_000;

/** What a 2026-07-28 client says of itself with each request. */
interface Envelope {
  [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities;
  [CLIENT_INFO_META_KEY]?: Implementation;
}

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

  /** How the client draws a form. There is no dialog if it takes no forms, or may not be asked. */
  dialog({ mcpReq }: ServerContext): Dialog | undefined {
    const envelope = mcpReq.envelope as Envelope | undefined;
    const [capabilities, info] = this.era === "modern"
      ? [envelope?.[CLIENT_CAPABILITIES_META_KEY], envelope?.[CLIENT_INFO_META_KEY]]
      : [this.#server.getClientCapabilities(), this.#server.getClientVersion()];
    const elicitation = capabilities?.elicitation;
    // An empty declaration means forms.
    const takesForms = elicitation && (elicitation.form || !elicitation.url);
    return this.#mayAsk && takesForms ? dialogOf(info?.name) : undefined;
  }

  /** Asks the user during a request, as the older generation does. */
  async ask(
    approval: ApprovalRequest,
    dialog: Dialog,
    { mcpReq: { send, signal } }: ServerContext,
  ): Promise<Answer> {
    const params = buildForm(approval, dialog);
    if (!params) return "unanswered";
    const timeout = this.#showsPrompts ? PROMPT_MS : FIRST_PROMPT_MS;
    try {
      const response = await send({ method: "elicitation/create", params }, { signal, timeout });
      this.#showsPrompts = true;
      return readAnswer(response, dialog);
    } catch {
      // The client failed, or stayed silent.
      return "unanswered";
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
