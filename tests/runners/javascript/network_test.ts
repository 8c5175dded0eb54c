import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";

const source = `import http from "node:http";
import net from "node:net";
import { text } from "node:stream/consumers";
const REQUEST = "GET / HTTP/1.0\\r\\nHost: a\\r\\n\\r\\n";
const clients = {
  fetch: async (port) => (await fetch("http://localhost:" + port)).text(),
  http: (port) => new Promise((resolve, reject) =>
    http.get("http://localhost:" + port, (reply) => resolve(text(reply))).on("error", reject)),
  net(port) {
    const socket = net.connect(port, "localhost");
    socket.write(REQUEST);
    return text(socket);
  },
  async deno(port) {
    const socket = await Deno.connect({ hostname: "localhost", port });
    await socket.write(new TextEncoder().encode(REQUEST));
    return text(socket.readable);
  },
};
export const main = ({ client, port }) => clients[client](port);`;

Deno.test("every client reaches the declared port, and is refused another", async () => {
  const options = { hostname: "127.0.0.1", port: 0, onListen() {} };
  await using granted = Deno.serve(options, () => new Response("granted"));
  await using other = Deno.serve(options, () => new Response("other"));
  const access = { net: [`localhost:${granted.addr.port}`, "*.example.test"] };
  await using tool = await load("javascript", source, { access });
  for (const client of ["fetch", "http", "net", "deno"]) {
    assert.match(await tool.result({ client, port: granted.addr.port }), /granted$/, client);
    const { fault, result } = await tool.call({ client, port: other.addr.port });
    assert.equal(fault?.refusal?.permission, "net", `${client}: ${fault?.message ?? result}`);
    assert.match(fault.refusal.value, new RegExp(`^localhost(:${other.addr.port})?$`));
  }
});
