import { messageOf } from "../errors/failure.ts";
import { type JsonObject, parseExact } from "../json/exact.ts";
import { compile } from "./ajv/compile.ts";
import { cacheBySchema } from "./cache.ts";
import type { CheckRequest, ThreadMessage } from "./threads.ts";
import { runWithTimeLimit } from "./time_limit.ts";

/*
 * This is the program of a validation thread. In Deno a terminated Worker runs on until its code
 * yields, so a check gets ever longer attempts, between which the thread can end.
 */

const FIRST_ATTEMPT_MS = 500;
const LONGEST_ATTEMPT_MS = 4_000;

const scope = self as unknown as {
  onmessage(event: MessageEvent<CheckRequest>): void;
  postMessage(message: ThreadMessage): void;
};
const compileText = cacheBySchema((text) => compile(parseExact(text) as JsonObject));

function attempt(request: CheckRequest, ms: number): void {
  try {
    const problems = runWithTimeLimit(() => compileText(request.schema)(request.value), ms);
    if (problems) scope.postMessage({ problems });
    else setTimeout(() => attempt(request, Math.min(ms * 2, LONGEST_ATTEMPT_MS)), 10);
  } catch (error) {
    scope.postMessage({ failure: messageOf(error) });
  }
}

scope.onmessage = ({ data }) => attempt(data, FIRST_ATTEMPT_MS);
scope.postMessage("ready");
