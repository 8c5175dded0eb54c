import type { ServerContext } from "@modelcontextprotocol/server";
import type { Progress } from "../../../runners/wire.ts";
import { headOf } from "../../text/clip.ts";

/** This many reports go out as they come; after them, one each `PACE_MS`. */
const BURST = 200;
const PACE_MS = 50;
const MESSAGE_BYTES = 1_000;

/** Sends a call's progress to the client, if it asked for that. */
export function progressTo({ mcpReq }: ServerContext): ((progress: Progress) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let [count, sentAt, last] = [0, 0, -Infinity];
  let finished = false;
  return ({ done, total, message }) => {
    if (done <= last && !message) return;
    const isLast = done === total && !finished;
    finished ||= isLast;
    if (++count > BURST && performance.now() - sentAt < PACE_MS && !isLast) return;
    sentAt = performance.now();
    // MCP wants each number above the last, but a tool counts from 0 after its install has counted.
    last = done > last ? done : last + Math.max(1, Math.abs(last)) / 1e6;
    const params = {
      progressToken,
      progress: last,
      ...(last === done && typeof total === "number" && { total }),
      ...(message && { message: headOf(message, MESSAGE_BYTES).toWellFormed() }),
    };
    // A client that has gone needs no news.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
