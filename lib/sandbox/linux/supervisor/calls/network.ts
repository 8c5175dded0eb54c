import type { CallFamily, SupervisedTree } from "../family.ts";
import type { Connector } from "./connector.ts";

export function networkCalls({ launch, listener }: SupervisedTree): CallFamily {
  // Most tools never connect, so they do not wait for the network code to load.
  let connector: Promise<Connector> | undefined;
  const load = (): Promise<Connector> =>
    connector ??= import("./connector.ts").then(({ Connector }) =>
      new Connector(launch.policy.net, (value) => listener.refused({ permission: "net", value }))
    );
  return {
    handlers: { connect: async (call) => await (await load()).connect(call) },
    close: () => connector?.then((loaded) => loaded.close(), () => {}),
  };
}
