import { atMost } from "../../concurrency/at_most.ts";
import { Failure } from "../../errors/failure.ts";
import type { Authorization, Grant } from "./authorization.ts";

const WAIT_MINUTES = 5;

/**
 * Answers a server's challenge with the OAuth flow. `show` gets the address that the user must open,
 * and their browser then comes back to a port on the loopback.
 */
export async function signIn(
  authorization: Authorization,
  show: (address: URL) => void,
): Promise<void> {
  const state = crypto.randomUUID();
  const returned = Promise.withResolvers<URLSearchParams>();
  await using listener = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => {
      const { searchParams } = new URL(url);
      if (searchParams.get("state") !== state) return new Response("Not found.", { status: 404 });
      returned.resolve(searchParams);
      return new Response("toolkiln has the answer. You can close this page.");
    },
  );
  // The port differs each time, so toolkiln registers with the authority anew.
  const grant: Grant = { redirectUrl: `http://127.0.0.1:${listener.addr.port}/callback` };
  const hooks = {
    state: () => state,
    redirectToAuthorization(address: URL): void {
      if (/^https?:$/.test(address.protocol)) return show(address);
      throw new Failure(`Its authority's address starts with ${address.protocol}, not https:.`);
    },
  };
  await authorization.advance(grant, hooks, authorization.challenge);
  const answer = await atMost(WAIT_MINUTES * 60_000, returned.promise);
  if (!answer) throw new Failure(`Nobody signed in within ${WAIT_MINUTES} minutes.`);
  const authorizationCode = answer.get("code");
  if (!authorizationCode) throw new Failure(`Its authority said: ${answer.get("error")}.`);
  await authorization.advance(grant, hooks, {
    ...authorization.challenge,
    authorizationCode,
    iss: answer.get("iss") ?? undefined,
  });
  await authorization.save(grant);
}
