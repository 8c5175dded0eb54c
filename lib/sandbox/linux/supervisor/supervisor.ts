import type { Launch, Listener } from "../../sandbox.ts";
import { changeAttribute } from "./calls/attributes.ts";
import type { Census } from "../processes/tracker.ts";
import type { Connector } from "./calls/connector.ts";
import { syscall } from "../kernel/libc.ts";
import { ERROR, SYS } from "../kernel/numbers.ts";
import { READABLE, watch } from "../kernel/poller.ts";
import { Errno, Request } from "./notification.ts";

const SIGNAL_CALLS = [SYS.kill, SYS.tkill, SYS.tgkill, SYS.rt_sigqueueinfo, SYS.rt_tgsigqueueinfo];

interface Supervised {
  launch: Launch;
  listener: Listener;
  census: Census;
}

/** Answers the system calls that a tree's filter hands over. Returns the way to stop. */
export function supervise(descriptor: number, tree: Supervised): () => Promise<void> {
  const { launch, listener, census } = tree;
  const source = { descriptor };
  const files = {
    writable: [...launch.policy.write, launch.scratch],
    refused: (value: string) => listener.refused({ permission: "write", value }),
  };
  // Most tools never connect, so they do not wait for the network code to load.
  let connector: Promise<Connector> | undefined;

  async function handle(request: Request): Promise<void> {
    if (request.call === SYS.connect) {
      connector ??= import("./calls/connector.ts").then(({ Connector }) =>
        new Connector(launch.policy.net, (value) => listener.refused({ permission: "net", value }))
      );
      request.answer(await (await connector).connect(request));
    } else if (SIGNAL_CALLS.includes(request.call)) signal(request, census);
    else if (request.call === SYS.setsid || request.call === SYS.setpgid) request.allow();
    else request.answer(changeAttribute(request, files));
  }

  const watching = watch(descriptor, READABLE, (events) => {
    if (!(events & READABLE)) return stopListening();
    const request = Request.receive(source);
    if (!request) return;
    handle(request).catch((error) =>
      request.answer(-(error instanceof Errno ? error.number : ERROR.EACCES))
    );
  });

  function stopListening(): void {
    source.descriptor = -1;
    watching.close();
  }

  return async () => {
    stopListening();
    await connector?.then((made) => made.close(), () => {});
  };
}

/** Keeps signals within the tree, where Landlock is too old to. A group never spans two sessions. */
function signal(request: Request, census: Census): void {
  const target = request.int(0);
  const toGroup = request.call === SYS.kill && target <= 0;
  if (toGroup ? target === 0 || census.hasGroup(-target) : census.has(target)) request.allow();
  else if (toGroup) request.answer(-ERROR.ESRCH);
  else request.answer(syscall(SYS.kill, target, 0) === -ERROR.ESRCH ? -ERROR.ESRCH : -ERROR.EPERM);
}
