import { KEY, makeCertificates, mockApi } from "../../secrets/mock_api.ts";
import { scratch } from "../../support/scratch.ts";
import { interleaved, ms, quantile, table } from "../measure.ts";
import { command, toolkiln } from "../servers.ts";

const SOURCE = `import http.client, os, ssl, statistics, time
def main(port: int, reuse: bool, count: int):
    context, times, connection = ssl.create_default_context(), [], None
    for _ in range(count):
        began = time.perf_counter()
        if not (reuse and connection):
            connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
        connection.request("GET", "/", headers={"Authorization": "Bearer " + os.environ["NAME"]})
        assert connection.getresponse().read() == b"ok"
        times.append((time.perf_counter() - began) * 1000)
        if not reuse:
            connection.close()
    return statistics.median(times)`;

export default async function secrets({ rounds }) {
  using space = scratch();
  const tls = makeCertificates(space.home);
  space.env.SSL_CERT_FILE = tls.authority;
  await using api = await mockApi({ tls });
  const host = `127.0.0.1:${api.port}`;
  await command(space, ["secret", "set", "HELD"], { stdin: KEY });
  await command(space, ["secret", "set", "BOUND", "--host", host], { stdin: KEY });
  await using server = await toolkiln(space, ["--allow-env", "--allow-net"]);
  for (const name of ["HELD", "BOUND"]) {
    const [source, permissions] = [SOURCE.replace("NAME", name), { env: [name], net: [host] }];
    await server.call("add_tool", {
      name,
      description: name,
      language: "python",
      source,
      permissions,
    });
  }
  const rows = [];
  for (const [label, reuse, count] of [["Open", true, 200], ["New", false, 20]]) {
    const time = (name) => async () => {
      const { result } = await server.call(name, { port: api.port, reuse, count });
      if (api.seen.splice(0).some(({ headers }) => headers.authorization !== `Bearer ${KEY}`)) {
        throw new Error("The host did not get the key.");
      }
      return result;
    };
    const samples = await interleaved(rounds(5), { held: time("HELD"), bound: time("BOUND") });
    const [held, bound] = [quantile(samples.held), quantile(samples.bound)];
    rows.push([label, ms(held), ms(bound), ms(bound - held)]);
  }
  table(
    "An HTTPS request with a secret",
    ["Connection", "Held by the tool", "Bound", "Added"],
    rows,
  );
}
