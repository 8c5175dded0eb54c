import { Failure } from "../../errors/failure.ts";
import { registryOf } from "../../upstreams/registry/registry.ts";
import { checkServerName, type Server, splitToolName } from "../../upstreams/registry/server.ts";
import type { PermissionKind } from "../kind.ts";

const EVERY_TOOL = "*";

/*
 * The value for a tool of another server holds that server's ID, as in `shop@1f…/get_order`, just
 * as the value for a path has its links resolved. So an approval does not pass to another server
 * that is given the same name.
 */

export const tools = {
  field: { takes: "list", help: "Tools that it calls; another server's as server/tool, server/*" },
  flag: { list: "TOOLS", help: "Approve calling these tools of other servers, or any" },
  gravity: 65,
  verb: "call",
  parse(scope, project) {
    const [name, tool] = splitToolName(scope) ?? [];
    if (name === undefined || tool === undefined) return scope;
    checkServerName(name);
    if (tool === "" || tool !== EVERY_TOOL && tool.includes("*")) {
      throw new Failure(
        `The tools scope ${JSON.stringify(scope)} names no tool. Name one, or write "${name}/*".`,
      );
    }
    const server = registryOf(project).read().get(name);
    return server ? valueFor(server, tool) : scope;
  },
  check(_scope, value) {
    const parts = partsOf(value);
    if (!parts || parts.id !== undefined) return;
    throw new Failure(
      `No server is named "${parts.server}". Only the user can add one, with toolkiln server add.`,
      { code: "unavailable" },
    );
  },
  // For a tool of the catalog, the user approves what it can do, which its caller claims as well.
  needsApproval: (value) => partsOf(value) !== undefined,
  covers(granted, asked) {
    const [given, wanted] = [partsOf(granted.value), partsOf(asked.value)];
    if (!given || given.server !== wanted?.server) return false;
    // A flag may name a server that is added only later.
    const isSameServer = given.id === wanted.id || given.id === undefined && granted.standing;
    return isSameServer === true && [EVERY_TOOL, wanted.tool].includes(given.tool);
  },
  display(value) {
    const parts = partsOf(value);
    return parts ? `${parts.server}/${parts.tool}` : value;
  },
  describe(value) {
    const parts = partsOf(value);
    if (!parts) return `call the tool ${JSON.stringify(value)}`;
    const which = parts.tool === EVERY_TOOL ? "every tool" : JSON.stringify(parts.tool);
    return `call ${which} of your server "${parts.server}", which runs outside the sandbox`;
  },
} as const satisfies PermissionKind;

export function valueFor({ name, id }: Server, tool: string): string {
  return `${name}@${id}/${tool}`;
}

function partsOf(value: string): { server: string; id?: string; tool: string } | undefined {
  const split = splitToolName(value);
  if (!split) return undefined;
  const [server, id] = split[0].split("@");
  return { server, id, tool: split[1] };
}
