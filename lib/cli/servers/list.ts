import { Failure } from "../../errors/failure.ts";
import type { Project } from "../../project/project.ts";
import { ServerSecrets } from "../../secrets/server_secrets.ts";
import { shellJoin } from "../../text/shell_join.ts";
import { maskFor } from "../../upstreams/registry/mask.ts";
import { registryOf } from "../../upstreams/registry/registry.ts";
import type { Server } from "../../upstreams/registry/server.ts";
import type { Flags } from "../arguments/flags.ts";
import { print } from "../terminal/print.ts";
import { table } from "../terminal/table.ts";
import { withConnection } from "./sign_in.ts";

/** A server's command or address, with any credential in it masked. */
export function describeEndpoint(server: Server): string {
  const { endpoint } = server;
  const mask = maskFor(server);
  return "url" in endpoint
    ? mask.text(endpoint.url)
    : shellJoin(endpoint.command.map((word) => mask.text(word)));
}

export function listServers(flags: Flags, project: Project): void {
  const servers = [...registryOf(project).read().values()].map((server) => {
    const { values = {}, oauth } = new ServerSecrets(server.store).get(server.id) ?? {};
    const { name, personal } = server;
    const stored = [...Object.keys(values), ...oauth ? ["OAuth"] : []];
    return { name, personal, stored, endpoint: describeEndpoint(server) };
  }).sort((a, b) => a.name.localeCompare(b.name));
  const rows = servers.map(({ name, personal, stored, endpoint }) => [
    name,
    personal ? "personal" : "project",
    stored.join(", "),
    endpoint,
  ]);
  print(
    flags,
    { servers },
    () => rows.length ? table(["NAME", "FOR", "STORED", "SERVER"], rows) : "No servers.",
  );
}

/** Starts a server to ask for its tools, which also shows whether it works. */
export async function listServerTools(name: string, flags: Flags, project: Project): Promise<void> {
  const { tools, problem } = await withConnection(
    registryOf(project).require(name),
    project,
    (connection) => connection.list({ waitMs: 120_000, fresh: true }),
  );
  if (problem) throw new Failure(`"${name}" cannot be used. ${problem}`, { code: "unavailable" });
  const rows = tools.map(({ name, description = "" }) => [name, description]);
  print(flags, { tools }, () => rows.length ? table(["NAME", "DESCRIPTION"], rows) : "No tools.");
}
