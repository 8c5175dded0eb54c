import { join } from "node:path";
import { until } from "./until.ts";

/** Runs nginx on loopback. `directives(port)` goes in its `http` block. */
export async function nginx(space, directives) {
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  probe.close();
  const prefix = Deno.makeTempDirSync({ dir: space.root });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  Deno.writeTextFileSync(
    join(prefix, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
    http {
      log_format upstreams '$upstream_addr $status'; access_log access.log upstreams;
      ${folders.map((name) => `${name}_temp_path ${name};`).join(" ")}
      ${directives(port)}
    }`,
  );
  const args = ["-p", prefix, "-c", "nginx.conf", "-e", "error.log"];
  const child = new Deno.Command("nginx", { args }).spawn();
  const accepts = () =>
    Deno.connect({ hostname: "127.0.0.1", port }).then((socket) => !socket.close(), () => false);
  await until(accepts, "nginx to listen");
  return {
    url: `http://127.0.0.1:${port}/mcp`,
    log: () => Deno.readTextFileSync(join(prefix, "access.log")),
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.status;
    },
  };
}
