import {
  type CallToolResult,
  type Client,
  ProtocolError,
  specTypeSchemas,
} from "@modelcontextprotocol/client";
import type { Reply } from "../../runners/wire.ts";
import { atMost } from "../concurrency/at_most.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import { untilAborted } from "../concurrency/until_aborted.ts";
import { cancelled, Failure, messageOf } from "../errors/failure.ts";
import type { JsonObject } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import type { Project } from "../project/project.ts";
import type { Mask } from "../secrets/mask.ts";
import { unwrapIntegers, wrapIntegers } from "./client/exact_fetch.ts";
import { Session } from "./client/session.ts";
import { signIn } from "./client/sign_in.ts";
import { maskFor } from "./registry/mask.ts";
import type { Server } from "./registry/server.ts";
import { KnownTools, type ServerTool } from "./tools/known_tools.ts";
import { errorTextOf, plainDataOf } from "./tools/result.ts";

/** This many calls run at once on one server. The rest wait. */
const CALLS_AT_ONCE = 64;
/** A search starts a server only if its tools were last listed longer ago than this. */
const LISTING_LASTS_MS = 24 * 3_600_000;
/** A server that has started gets this long to list its tools, or to show that it is not hung. */
const LIST_MS = 3_000;
/** The caller's signal ends a call, so the SDK's own limit is the longest that a timer takes. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export interface Listing {
  server: string;
  tools: ServerTool[];
  /** Why the tools could not be listed now. `tools` are then the last that were known. */
  problem?: string;
}

/** The calls to one server, through however many sessions. All that it returns is masked. */
export class Connection {
  readonly #server: Server;
  readonly #project: Project;
  readonly #mask: Mask;
  readonly #known: KnownTools;
  readonly #slots = new Semaphore(CALLS_AT_ONCE);
  /** Each session that is not yet closed, with the number of its requests in flight. */
  readonly #requests = new Map<Session, number>();
  #session?: Session;
  #running = 0;
  /** Whether the last call to end was given up, so that the server may be hung. */
  #mayBeHung = false;
  #checking?: Promise<void>;
  #closed = false;

  constructor(server: Server, project: Project) {
    [this.#server, this.#project] = [server, project];
    this.#mask = maskFor(server);
    this.#known = new KnownTools(server);
  }

  /** Never rejects. Gives nothing if `signal` fired first, and the server is then told to stop. */
  async call(tool: string, args: JsonObject, signal: AbortSignal): Promise<Reply | undefined> {
    if (this.#mayBeHung && this.#running === 0) {
      this.#checking ??= this.#endIfHung().finally(() => this.#checking = undefined);
    }
    const options = { signal, timeout: NO_TIMEOUT_MS };
    // Only over HTTP does `callTool` add anything, namely headers, and it costs much more.
    const send = (client: Client): Promise<CallToolResult> =>
      "url" in this.#server.endpoint
        ? client.callTool({ name: tool, arguments: wrapIntegers(args) }, options)
        : client.request(
          { method: "tools/call", params: { name: tool, arguments: args } },
          specTypeSchemas.CallToolResult,
          options,
        );
    this.#running++;
    try {
      if (this.#checking) await untilAborted(signal, this.#checking);
      const result = await this.#slots.run(() => this.#request(send, { signal }), signal);
      return this.#replyOf(tool, result);
    } catch (error) {
      return signal.aborted ? undefined : this.#fault(tool, messageOf(error));
    } finally {
      this.#running--;
      this.#mayBeHung = signal.aborted;
    }
  }

  /** Waits for the server until `waitMs` after it was started. It goes on starting after that. */
  async list({ waitMs, fresh }: { waitMs: number; fresh: boolean }): Promise<Listing> {
    const server = this.#server.name;
    const isRecent = Date.now() - this.#known.listedAt < LISTING_LASTS_MS;
    if (isRecent && !fresh && this.#session?.state !== "open") {
      return { server, tools: this.#known.tools };
    }
    const listed = this.#request((client) => this.#listTools(client))
      .then(() => ({}), (error) => ({ problem: error.message as string }));
    const waited = performance.now() - (this.#session?.startedAt ?? 0);
    const left = Math.max(waitMs - waited, this.#session?.state === "open" ? LIST_MS : 0);
    const ending = await atMost(left, listed) ?? { problem: "It has not answered yet." };
    return { server, tools: this.#known.tools, ...ending };
  }

  /** Signs in if the server asks for that, and tells whether it did. */
  async signIn(show: (address: URL) => void): Promise<boolean> {
    const { problem } = await this.list({ waitMs: 15_000, fresh: true });
    if (!problem) return false;
    const session = this.#session!;
    if (!session.authorization?.challenge) throw new Failure(problem, { code: "unavailable" });
    await signIn(session.authorization, show).catch((error) => {
      session.authorization!.challenge = undefined;
      throw this.#failure(session, error);
    });
    return true;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#requests.keys().map((session) => session.close()));
    await this.#known.saved();
  }

  /** Starts a session if there is none. Throws a `Failure` whose message is masked. */
  async #request<T>(
    send: (client: Client) => Promise<T>,
    { signal, isRepeat }: { signal?: AbortSignal; isRepeat?: boolean } = {},
  ): Promise<T> {
    if (this.#closed) throw new Failure("It was removed or replaced.");
    if (!this.#session || this.#session.state === "ended") {
      if (this.#session) this.#count(this.#session, 0);
      this.#session = new Session(this.#server, this.#project, this.#mask);
    }
    const session = this.#session;
    this.#count(session, 1);
    try {
      if (signal && session.state === "starting") await untilAborted(signal, session.ready);
      if (signal?.aborted) throw cancelled();
      return await send(await session.ready);
    } catch (error) {
      // Nothing else is sent twice, since the server may have acted on it.
      if (isRepeat || !session.wasForgotten(error)) throw this.#failure(session, error);
      session.state = "ended";
      return await this.#request(send, { signal, isRepeat: true });
    } finally {
      this.#count(session, -1);
    }
  }

  /** A session that has ended is closed only with its last request, which may yet be repeated. */
  #count(session: Session, change: -1 | 0 | 1): void {
    const requests = (this.#requests.get(session) ?? 0) + change;
    this.#requests.set(session, requests);
    if (requests > 0 || session.state !== "ended") return;
    session.close().finally(() => this.#requests.delete(session));
  }

  async #listTools(client: Client): Promise<void> {
    const { tools } = await client.listTools(undefined, { cacheMode: "refresh" });
    if (!this.#closed) this.#known.setTools(tools, this.#mask);
  }

  /** A server that answers keeps its state, such as an open browser. One that does not is ended. */
  async #endIfHung(): Promise<void> {
    const session = this.#session;
    const answers = session?.state !== "open" || await (await session.ready)
      .listTools(undefined, { cacheMode: "bypass", timeout: LIST_MS })
      .then(() => true, (error) => error instanceof ProtocolError);
    if (!answers) await session.close();
  }

  #replyOf(tool: string, result: CallToolResult): Reply {
    if (result.isError) return this.#fault(tool, this.#excerpt(errorTextOf(result)));
    const json = this.#mask.json(unwrapIntegers(plainDataOf(result)));
    if (!this.#closed) this.#known.noteResult(tool, json);
    return { json };
  }

  #fault(tool: string, why: string): Reply {
    const message = `"${this.#server.name}/${tool}" failed. ${why}`;
    return { fault: { type: "ToolError", message } };
  }

  #failure(session: Session, error: unknown): Failure {
    return new Failure(this.#excerpt(session.explain(error)), { code: "unavailable" });
  }

  #excerpt(text: string): string {
    return this.#mask.excerpt(text, LIMITS.logBytes / 2);
  }
}
