import { AF_UNIX, ERROR } from "../../kernel/numbers.ts";
import type { CallFamily, Handler, SupervisedTree } from "../family.ts";
import { OwnListeners } from "../sockets/listeners.ts";
import { copyAddress, familyOf, ToolSocket } from "../sockets/socket.ts";
import { UnixSockets } from "../sockets/unix.ts";
import type { Connector } from "./connector.ts";

/** Makes a tree's connections and listeners, over TCP and Unix sockets. */
export function networkCalls(tree: SupervisedTree): CallFamily {
  const listeners = new OwnListeners();
  const unix = new UnixSockets(tree, listeners);
  // Most tools never use TCP, so they do not wait for the network code to load.
  let connector: Promise<Connector> | undefined;
  const loadTcp = (): Promise<Connector> =>
    connector ??= import("./connector.ts").then(({ Connector }) => new Connector(tree, listeners));
  const byFamily = (action: "connect" | "bind"): Handler => async (call) => {
    const address = copyAddress(call);
    const sockets = familyOf(address) === AF_UNIX ? unix : await loadTcp();
    return await sockets[action](call, address);
  };
  return {
    handlers: {
      connect: byFamily("connect"),
      bind: byFamily("bind"),
      listen: (call) => listeners.includes(new ToolSocket(call)) ? 0 : -ERROR.EACCES,
    },
    async close() {
      await connector?.then((loaded) => loaded.close(), () => {});
      listeners.close();
    },
  };
}
