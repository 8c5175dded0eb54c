import type { Language } from "../../../runners/mod.ts";
import type { Project } from "../../project/project.ts";
import { Failure } from "../../errors/failure.ts";
import type { KilnOptions } from "../../kiln/kiln.ts";
import { openKiln } from "../../kiln/open.ts";
import { describeFault } from "../../workers/outcome.ts";

const ANSWER = "reached";

const SCRIPT =
  "export const main = async ({ folder, port }) => (await Array.fromAsync(Deno.readDir(folder)), (await fetch(`http://127.0.0.1:${port}/`)).text());";

/** Each tool lists `folder`, then returns what the server on `port` answers. */
const SOURCES: Record<Language, string> = {
  typescript: SCRIPT.replace("{ folder, port }", "$&: { folder: string; port: number }"),
  javascript: SCRIPT,
  python:
    'import os, urllib.request\ndef main(folder, port): os.listdir(folder); return urllib.request.urlopen(f"http://127.0.0.1:{port}/").read().decode()',
  ruby:
    'require "net/http"; def main(folder:, port:); Dir.children(folder); Net::HTTP.get(URI("http://127.0.0.1:#{port}/")); end',
  bash:
    'ls "$ARG_folder" >/dev/null; exec 9<>"/dev/tcp/127.0.0.1/$ARG_port"; printf \'GET / HTTP/1.0\\r\\nHost: 127.0.0.1\\r\\n\\r\\n\' >&9; tail -n 1 <&9',
};

const INPUT_SCHEMA = {
  type: "object",
  properties: { folder: { type: "string" }, port: { type: "integer" } },
  required: ["folder", "port"],
};

/**
 * Adds and calls a small tool that reads the project and connects to a server on the loopback.
 * Throws a `Failure` if any step fails. The tool lives in memory, and its log in a temporary
 * folder, so the project's catalog, history and log are left as they were.
 */
export async function runTrialTool(
  language: Language,
  { project, options }: { project: Project; options: KilnOptions },
): Promise<void> {
  await using cleanup = new AsyncDisposableStack();
  const temporary = (): string =>
    cleanup.adopt(
      Deno.makeTempDirSync({ prefix: "toolkiln-doctor-" }),
      (path) => Deno.remove(path, { recursive: true }),
    );
  const folder = project.root ?? temporary();
  const address = { hostname: "127.0.0.1", port: 0, onListen(): void {} };
  const { port } = cleanup.use(Deno.serve(address, () => new Response(ANSWER))).addr;
  const permissions = { read: [folder], net: [`127.0.0.1:${port}`] };
  const kiln = openKiln({ ...project, projectState: temporary() }, {
    ...options,
    noPersist: true,
    readOnly: false,
    standing: permissions,
  });
  cleanup.defer(() => kiln.close());

  const name = "doctor";
  const entry = { name, description: "A trial.", language, source: SOURCES[language] };
  await kiln.add({ ...entry, input_schema: INPUT_SCHEMA, permissions, timeout_ms: 30_000 });
  const outcome = await kiln.call(name, { folder, port });
  if ("fault" in outcome) throw new Failure(describeFault(outcome));
  if (JSON.parse(outcome.json) !== ANSWER) {
    throw new Failure(`It returned ${outcome.json}, and not the server's answer.`);
  }
}
