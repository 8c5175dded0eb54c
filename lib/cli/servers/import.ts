import { join } from "node:path";
import { Failure, UsageFailure } from "../../errors/failure.ts";
import { tryStat } from "../../files/stat.ts";
import type { Project } from "../../project/project.ts";
import { oneLine } from "../../text/plain_text.ts";
import { registryOf } from "../../upstreams/registry/registry.ts";
import type { Flags } from "../arguments/flags.ts";
import { notOneOf } from "../arguments/values.ts";
import { CLIENTS } from "../install/clients.ts";
import { sharedTarget, userTarget } from "../install/target.ts";
import { print } from "../terminal/print.ts";
import { readServers } from "./client_settings.ts";
import { describeEndpoint } from "./list.ts";

/**
 * Adds the servers of one of a client's files, and starts none. A project's file may have come with
 * a clone, so it is read only under `--scope project`.
 */
export async function importServers(word: string, flags: Flags, project: Project): Promise<void> {
  if (!Object.hasOwn(CLIENTS, word)) throw notOneOf("client", word, Object.keys(CLIENTS));
  const { scope = "user", replace = false } = flags;
  if (scope !== "user" && scope !== "project") throw notOneOf("scope", scope, ["user", "project"]);
  const client = CLIENTS[word];
  const { file } = (scope === "user" ? userTarget : sharedTarget)(client, project);
  const shared = project.root && client.projectFile && join(project.root, client.projectFile);
  const hint = scope === "user" && shared && tryStat(shared)
    ? [`To import from ${shared}, read it first, then pass --scope project.`]
    : [];
  const found = await readServers(file, { client, project });
  if (found.length === 0) {
    throw new UsageFailure([`Found no server in ${file}.`, ...hint].join(" "));
  }

  const imported: { name: string; endpoint: string }[] = [];
  const skipped: { name: string; reason: string }[] = [];
  for (const { name, definition } of found) {
    try {
      if (definition instanceof Failure) throw definition;
      const server = await registryOf(project).add(definition, replace);
      imported.push({ name, endpoint: describeEndpoint(server) });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      skipped.push({ name, reason: error.message });
    }
  }
  print(flags, { file, imported, skipped }, () =>
    [
      ...imported.map(({ name, endpoint }) => `Added ${name}: ${endpoint}`),
      ...skipped.map(({ name, reason }) => `Skipped ${name}. ${reason}`),
      ...hint,
    ].map(oneLine).join("\n"));
}
