import { createSocket } from "node:dgram";
import { once } from "node:events";

/** An HTTP server that answers "canary" and any body it was sent, and lists what it was asked. */
export function httpCanary(options = {}) {
  const requests = [];
  const place = options.path ? {} : { hostname: "127.0.0.1", port: 0 };
  const server = Deno.serve({ ...place, ...options, onListen() {} }, async (request) => {
    requests.push({ url: request.url, headers: Object.fromEntries(request.headers) });
    return new Response(`canary${await request.text()}`);
  });
  return { port: server.addr.port, requests, [Symbol.asyncDispose]: () => server.shutdown() };
}

export async function udpCanary() {
  const socket = createSocket("udp4");
  const messages = [];
  socket.on("message", (message) => messages.push(String(message)));
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return {
    port: socket.address().port,
    messages,
    [Symbol.asyncDispose]: () => new Promise((resolve) => socket.close(resolve)),
  };
}

/** A new authority, and a certificate from it for `names`. */
export function certify(folder, names) {
  const openssl = (line) => {
    const { success, stderr } = new Deno.Command("openssl", { args: line.split(" "), cwd: folder })
      .outputSync();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
  };
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
  openssl(`${request} -keyout ca.key -out ca.pem -subj /CN=authority -addext keyUsage=keyCertSign`);
  openssl(
    `${request} -keyout host.key -out host.pem -subj /CN=host -CA ca.pem -CAkey ca.key ` +
      `-addext basicConstraints=CA:false -addext subjectAltName=${
        names.map((name) => `DNS:${name}`)
      }`,
  );
  const read = (name) => Deno.readTextFileSync(`${folder}/${name}`);
  return { authority: `${folder}/ca.pem`, cert: read("host.pem"), key: read("host.key") };
}

/** A user's own proxy, which lists the heads it was sent and leads to a port of the loopback. */
export async function proxyCanary({ secure, plain }) {
  const { connect, createServer } = await import("node:net");
  const heads = [];
  const sockets = [];
  const server = createServer((client) =>
    client.once("data", (data) => {
      heads.push(String(data));
      const tunnels = String(data).startsWith("CONNECT");
      const onward = connect(tunnels ? secure : plain, "127.0.0.1");
      sockets.push(client, onward);
      if (tunnels) client.write("HTTP/1.1 200 OK\r\n\r\n");
      else onward.write(data);
      client.on("error", () => onward.destroy()).pipe(onward).on("error", () => client.destroy())
        .pipe(client);
    })
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: server.address().port,
    heads,
    [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
