import {
  Client,
  type ClientOptions,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  type Transport,
} from "@modelcontextprotocol/client";
import { delimiter, join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import { atMost } from "../../concurrency/at_most.ts";
import { Failure, messageOf } from "../../errors/failure.ts";
import { commandFor } from "../../project/commands.ts";
import type { Project } from "../../project/project.ts";
import { programPath } from "../../sandbox/programs.ts";
import type { Mask } from "../../secrets/mask.ts";
import { ServerSecrets } from "../../secrets/server_secrets.ts";
import { makePrivateFolder } from "../../state/folder.ts";
import { folderOf, type Program, type Server } from "../registry/server.ts";
import { Authorization } from "./authorization.ts";
import { exactFetch } from "./exact_fetch.ts";
import { HttpTransport } from "./http_transport.ts";
import { ProcessTransport } from "./process_transport.ts";

const IDENTITY = { name: "toolkiln", version: manifest.version };
/** A launcher such as npx or uvx may have to download the server first. */
const START_MS = 120_000;
const FAREWELL_MS = 500;
const FOLDER_HINT = "It starts in an empty folder, unless the user adds it with --cwd.";

/** A server's schemas are not compiled, as a pattern in one could stall toolkiln's only thread. */
const ACCEPTS_ALL: ClientOptions["jsonSchemaValidator"] = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

/** One run of a server's program, or one session with a remote server. */
export class Session {
  /** Resolves once the server has answered the handshake. */
  readonly ready: Promise<Client>;
  readonly startedAt = performance.now();
  readonly authorization?: Authorization;
  state: "starting" | "open" | "ended" = "starting";
  readonly #server: Server;
  readonly #project: Project;
  #transport?: Transport;
  #hasOpened = false;

  constructor(server: Server, project: Project, mask: Mask) {
    [this.#server, this.#project] = [server, project];
    const { endpoint } = server;
    if ("url" in endpoint) this.authorization = new Authorization(server, endpoint.url, mask);
    const connected = "url" in endpoint ? this.#reach(new URL(endpoint.url)) : this.#run(endpoint);
    this.ready = connected.then((client) => this.#open(client));
    this.ready.catch(() => this.close());
  }

  /** Whether the server has forgotten this session, and so did not act on the request that failed. */
  wasForgotten(error: unknown): boolean {
    // The protocol says 404, and the reference server answers 400.
    return this.#transport?.sessionId !== undefined && error instanceof SdkHttpError &&
      (error.status === 404 || error.status === 400);
  }

  /** Says why a request failed, unmasked. */
  explain(error: unknown): string {
    const transport = this.#transport;
    if (this.authorization?.challenge) {
      const command = commandFor(this.#project, ["server login"], this.#server.name);
      return `It wants the user to sign in, or refused its credentials. Ask them to run: ${command}`;
    }
    if (transport instanceof ProcessTransport && transport.ending && isLoss(error)) {
      const errors = transport.errors.trim() && `\nIts last output:\n${transport.errors.trimEnd()}`;
      const { cwd } = this.#server.endpoint as Program;
      const hint = errors && !cwd && !this.#hasOpened ? `\n${FOLDER_HINT}` : "";
      return transport.ending + errors + hint;
    }
    let cause = error;
    while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}. ` : "";
    return status + messageOf(cause);
  }

  async close(): Promise<void> {
    const wasOpen = this.state === "open";
    this.state = "ended";
    if (wasOpen && this.#transport instanceof HttpTransport) {
      await atMost(FAREWELL_MS, this.#transport.terminateSession().catch(() => {}));
    }
    await this.#transport?.close();
  }

  #open(client: Client): Client {
    // It would start its own servers in turn, and so itself again, without end.
    if (client.getServerVersion()?.name === IDENTITY.name && !this.authorization) {
      throw new Failure("It is toolkiln itself.");
    }
    this.#hasOpened = true;
    if (this.state === "starting") this.state = "open";
    client.onclose = () => this.state = "ended";
    // The first HTTP transport has one stream for all answers, and its session ends with that.
    client.onerror = (error) => void (error instanceof SseError && this.close());
    return client;
  }

  /**
   * The older handshake goes first, because some older programs exit or hang on the newer one's
   * probe. A program that has only the newer protocol refuses it with an error.
   */
  async #run({ command, path, cwd }: Program): Promise<Client> {
    const { store, id } = this.#server;
    const env = new ServerSecrets(store).get(id)?.values ?? {};
    if (!cwd) makePrivateFolder(cwd = join(folderOf(this.#server), "work"));
    const program = { command, path: path + delimiter + programPath(this.#project.root), cwd };
    try {
      return await this.#connect(new ProcessTransport(program, env), "legacy");
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      return await this.#connect(new ProcessTransport(program, env), "auto");
    }
  }

  async #reach(url: URL): Promise<Client> {
    const fetch = exactFetch(this.authorization!.fetch);
    try {
      return await this.#connect(new HttpTransport(url, fetch), "auto");
    } catch (error) {
      // This is how the protocol tells a server that has only the first HTTP transport.
      if (!(error instanceof SdkHttpError && [400, 404, 405].includes(error.status))) throw error;
      return await this.#connect(new SSEClientTransport(url, { fetch }), "legacy")
        .catch(() => Promise.reject(error));
    }
  }

  async #connect(transport: Transport, mode: "legacy" | "auto"): Promise<Client> {
    if (this.#transport) await this.#transport.close();
    if (this.state === "ended") throw new Failure("It was stopped while it was starting.");
    this.#transport = transport;
    const client = new Client(IDENTITY, {
      versionNegotiation: { mode },
      jsonSchemaValidator: ACCEPTS_ALL,
      logger: {},
    });
    const connected = client.connect(transport, { timeout: START_MS }).then(() => true);
    if (await atMost(START_MS, connected)) return client;
    throw new Failure(`It did not answer within ${START_MS / 1000} s.`);
  }
}

/** Whether a request failed with the connection, and not by the server's own word or toolkiln's. */
function isLoss(error: unknown): boolean {
  return !(error instanceof ProtocolError || error instanceof Failure);
}
