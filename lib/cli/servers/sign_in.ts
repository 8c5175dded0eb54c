import type { Project } from "../../project/project.ts";
import type { Connection } from "../../upstreams/connection.ts";
import type { Server } from "../../upstreams/registry/server.ts";
import { Upstreams } from "../../upstreams/upstreams.ts";
import { hasUser } from "../session.ts";

const OPENERS: Record<string, string[]> = {
  darwin: ["open"],
  windows: ["rundll32", "url.dll,FileProtocolHandler"],
};

export async function withConnection<T>(
  server: Server,
  project: Project,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const upstreams = new Upstreams(project);
  try {
    return await work(await upstreams.connectionTo(server));
  } finally {
    await upstreams.close();
  }
}

/** Takes the user through a remote server's sign-in, and tells whether it asked for one. */
export function signInTo(server: Server, project: Project): Promise<boolean> {
  return withConnection(server, project, (connection) =>
    connection.signIn((address) => {
      console.error(`Sign in to ${server.name} at this address:\n\n  ${address.href}\n`);
      openBrowser(address);
    }));
}

function openBrowser(address: URL): void {
  const chosen = Deno.env.get("BROWSER");
  if (!chosen && !hasUser()) return;
  const [program, ...args] = chosen ? [chosen] : OPENERS[Deno.build.os] ?? ["xdg-open"];
  const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
  try {
    new Deno.Command(program, { args: [...args, address.href], ...silent }).spawn().unref();
  } catch { /* The address has been printed for the user to open. */ }
}
