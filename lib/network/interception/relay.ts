import type { Buffer } from "node:buffer";
import * as http from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { formatHead, type Head, HEAD_BYTES } from "../http_message.ts";
import { Redactor, type Spelling } from "./redactor.ts";
import { rewriteRequest } from "./request.ts";
import { redactHeaders, relayResponse } from "./response.ts";
import type { Substitution } from "./substitute.ts";
import { redactFrames } from "./websocket.ts";

const UPGRADE: Head["headers"] = [["Connection", "Upgrade"], ["Upgrade", "websocket"]];

/** What applies to one request. */
export interface Terms {
  /** The Host header. The tool may not choose it, as one server can answer for many sites. */
  authority: string;
  substitutions: Substitution[];
  spellings: Spelling[];
}

export interface RelayOptions {
  connect(): Promise<Duplex>;
  termsFor(request: http.IncomingMessage): Promise<Terms>;
  /** A request failed, and the tool's connection is about to be closed. */
  onError(error: unknown): void;
}

/** Serves HTTP/1.1 on a tool's connection until it closes, and passes each request to the host. */
export function relay(client: Duplex, { connect, termsFor, onError }: RelayOptions): Promise<void> {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  agent.createConnection = (_options, done) => {
    connect().then((stream) => {
      if (!client.destroyed) return done!(null, stream);
      stream.destroy();
    }, fail);
    // The type declarations do not know that the callback may take the place of a result.
    return undefined as never;
  };

  /** The tool would mistake a status of the proxy's for the host's, so it gets none. */
  function fail(error: unknown): void {
    if (!client.destroyed) onError(error);
    client.destroy();
  }

  async function forward(
    request: http.IncomingMessage,
    response: http.ServerResponse,
    upgrades: boolean,
  ): Promise<void> {
    const terms = await termsFor(request);
    const { path, headers, start } = await rewriteRequest(request, terms);
    const outgoing = http.request({
      agent,
      method: request.method,
      path,
      headers: [...headers, ...upgrades ? UPGRADE : []].flat(),
      maxHeaderSize: HEAD_BYTES,
    });
    outgoing.on("error", fail).once("response", (answer) => {
      // A host may answer and hang up before it has taken the whole body.
      outgoing.off("error", fail).on("error", () => request.resume());
      if (answer.statusCode === 401) terms.substitutions.forEach((one) => one.secret.onRejected());
      relayResponse(answer, response, terms.spellings).catch(fail);
    });
    if (upgrades) {
      outgoing.once("upgrade", (answer, host, early) => {
        host.unshift(early);
        joinWebSocket(client, { answer, host, spellings: terms.spellings }).catch(fail);
      });
    }
    if (start.length > 0) outgoing.write(start);
    if (upgrades || request.readableEnded) outgoing.end();
    else request.pipe(outgoing);
  }

  const server = http.createServer({
    keepAliveTimeout: 0,
    maxHeaderSize: HEAD_BYTES,
    // What follows any other upgrade could not be searched, so it is served as a plain request.
    shouldUpgradeCallback: ({ headers }: http.IncomingMessage) =>
      headers.upgrade?.toLowerCase() === "websocket",
  } as http.ServerOptions);
  // The server is handed its connection and has no port. Deno would take it for one that is shutting
  // down, and close the connection after each request.
  Object.defineProperty(server, "listening", { value: true });
  server.on("request", (request, response) => forward(request, response, false).catch(fail));
  server.on("upgrade", (request: http.IncomingMessage, socket: Socket, early: Buffer) => {
    socket.unshift(early);
    // This carries the host's answer if it declines the upgrade.
    const response = new http.ServerResponse(request);
    response.shouldKeepAlive = false;
    response.once("finish", () => socket.end(() => socket.destroy())).assignSocket(socket);
    forward(request, response, true).catch(fail);
  });
  server.on("clientError", () => client.destroy());
  client.on("error", () => client.destroy()).once("finish", () => client.destroy());
  server.emit("connection", client);
  return new Promise((resolve) => client.once("close", () => resolve(agent.destroy())));
}

async function joinWebSocket(
  client: Duplex,
  { answer, host, spellings }: {
    answer: http.IncomingMessage;
    host: Duplex;
    spellings: Spelling[];
  },
): Promise<void> {
  client.once("close", () => host.destroy());
  const headers = [...UPGRADE, ...redactHeaders(answer, new Redactor(spellings))];
  client.write(formatHead({ start: "HTTP/1.1 101 Switching Protocols", headers }), "latin1");
  client.pipe(host);
  await pipeline(redactFrames(host, spellings), client);
}
