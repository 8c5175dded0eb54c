import { Failure } from "../../errors/failure.ts";

/** A server that toolkiln starts, and speaks to on its standard streams. */
export interface Program {
  /** The program and its arguments. Those that name files are absolute. */
  command: string[];
  /** The user's PATH when they added it. A desktop client gives toolkiln a much shorter one. */
  path: string;
  /** The default is an empty folder of its own, which no tool can write. */
  cwd?: string;
}

export type Endpoint = Program | { url: string };

/** One of the user's other MCP servers. */
export interface Server {
  name: string;
  /** It is new at each add. Approvals hold for an ID, so a namesake inherits none. */
  id: string;
  endpoint: Endpoint;
  /** The state folder of the catalog to which it was added. */
  store: string;
  /** It was added to the personal catalog, and so serves every project. */
  personal: boolean;
}

/** Splits `shop/get_order`. A catalog's own tools have no slash in their names, and give nothing. */
export function splitToolName(name: string): [server: string, tool: string] | undefined {
  const slash = name.indexOf("/");
  return slash < 0 ? undefined : [name.slice(0, slash), name.slice(slash + 1)];
}

export function checkServerName(name: string): void {
  if (/^\w[\w.-]{0,63}$/.test(name)) return;
  throw new Failure(
    `${JSON.stringify(name.slice(0, 100))} is not a server's name. Use up to 64 letters, digits, ` +
      `"_", "-" and ".", such as "shop".`,
  );
}

/** The folder for what toolkiln keeps about a server. It is removed with the server. */
export function folderOf({ store, id }: Server): string {
  return `${store}/servers/${id}`;
}
