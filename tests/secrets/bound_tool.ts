import { join } from "node:path";
import { open } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { KEY, makeCertificates, mockApi, withVariables } from "./mock_api.ts";

/** A project whose secret KEY is bound to a mock API, which the user's own settings trust. */
export async function boundProject({ secure = true, binding = {} } = {}) {
  await using stack = new AsyncDisposableStack();
  const space = stack.use(scratch());
  const tls = makeCertificates(space.home);
  const repositories = join(space.root, "repositories");
  stack.use(withVariables({ SSL_CERT_FILE: tls.authority }));
  const api = stack.use(await mockApi({ tls: secure && tls, repositories }));
  const kiln = stack.use(open(space));
  await kiln.secrets.set("KEY", KEY, { hosts: [api.host], ...binding });
  let count = 0;
  const owned = stack.move();
  return {
    space,
    tls,
    api,
    kiln,
    repositories,
    /** Adds a tool that declares KEY and the API, and returns its name. */
    async add(language, source, permissions = {}) {
      const name = `tool${count++}`;
      permissions = { env: ["KEY"], net: [api.host], ...permissions };
      await kiln.grant({ name, language, source, permissions });
      return name;
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
