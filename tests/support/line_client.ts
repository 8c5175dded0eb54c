import { parseExact, stringifyExact } from "../../lib/json/exact.ts";
import { orKill, spawn } from "./product.ts";

/**
 * A client with no SDK: it sends whatever it is given, keeps big integers, and records every
 * message in `messages`. It does no handshake by itself.
 */
export function lineClient(space, { flags = [], ...options } = {}) {
  return linesWith(spawn(space, flags, options));
}

/** Speaks JSON-RPC, a message a line, with a child whose three streams are piped. */
export function linesWith(child) {
  const input = child.stdin.getWriter();
  const waiting = new Map();
  let lastId = 0;

  const client = {
    child,
    messages: [],
    stderr: "",
    /** Hears of requests and notifications. */
    onMessage() {},
    write: (data) => input.write(typeof data === "string" ? new TextEncoder().encode(data) : data),
    send: (message) => client.write(stringifyExact({ jsonrpc: "2.0", ...message }) + "\n"),
    /** The whole response that will carry this id. Ask before sending. */
    response(id) {
      waiting.set(id, Promise.withResolvers());
      return orKill(child, waiting.get(id).promise);
    },
    async request(method, params) {
      const id = ++lastId;
      return (await Promise.all([client.response(id), client.send({ id, method, params })]))[0];
    },
    /** The result of a request. An error is thrown, with its `code`. */
    async result(method, params) {
      const { result, error } = await client.request(method, params);
      if (error) throw Object.assign(new Error(error.message), error);
      return result;
    },
    /** Closes the server's input, and gives its exit status. */
    async close() {
      await input.close().catch(() => {});
      await orKill(child, drained);
      return child.status;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };

  function receive(message) {
    client.messages.push(message);
    if (message.method) return client.onMessage(message);
    waiting.get(message.id)?.resolve(message);
    waiting.delete(message.id);
  }

  async function readMessages() {
    let open = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = text.split("\n");
      lines[0] = open + lines[0];
      open = lines.pop();
      for (const line of lines) receive(parseExact(line));
    }
  }

  async function readErrors() {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      client.stderr += text;
    }
  }

  const drained = Promise.all([readMessages(), readErrors()]).then(() => {
    for (const { reject } of waiting.values()) {
      reject(new Error(`The server ended before it answered. ${client.stderr}`));
    }
  });
  return client;
}
