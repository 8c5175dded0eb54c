import type { ServerContext } from "@modelcontextprotocol/server";
import type { Progress } from "../../../runners/wire.ts";
import { headOf } from "../../text/clip.ts";

/** This many reports go out as they come. After them, one goes out every `PACE_MS`. */
const BURST = 200;
const PACE_MS = 50;
const MESSAGE_BYTES = 1_000;
/** Some clients give up on a call after a minute with no progress. */
const HEARTBEAT_MS = 15_000;

export type ProgressListener = (progress: Progress) => void;

/** Runs `work`, and sends its progress to the client, if the client asked for that. */
export async function withProgress<T>(
  request: ServerContext,
  work: (onProgress?: ProgressListener) => Promise<T>,
  heartbeatMs = HEARTBEAT_MS,
): Promise<T> {
  const send = progressSender(request);
  if (!send) return await work();
  let reported = false;
  const heartbeat = setInterval(() => {
    if (!reported) send({ done: 0, message: "Still running" });
    reported = false;
  }, heartbeatMs);
  try {
    return await work((progress) => {
      reported = send(progress) || reported;
    });
  } finally {
    clearInterval(heartbeat);
  }
}

/** The function that it returns tells whether a report went out. */
function progressSender({ mcpReq }: ServerContext): ((progress: Progress) => boolean) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let [count, sentAt, last] = [0, 0, -Infinity];
  let finished = false;
  return ({ done, total, message }) => {
    if (done <= last && !message) return false;
    const isLast = done === total && !finished;
    finished ||= isLast;
    if (++count > BURST && performance.now() - sentAt < PACE_MS && !isLast) return false;
    sentAt = performance.now();
    // MCP wants each number above the last, but a tool counts from 0 after its install has counted.
    last = done > last ? done : last + Math.max(1, Math.abs(last)) / 1e6;
    const params = {
      progressToken,
      progress: last,
      ...(last === done && typeof total === "number" && { total }),
      ...(message && { message: headOf(message, MESSAGE_BYTES).toWellFormed() }),
    };
    // Sending fails only when the client has gone.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    return true;
  };
}
