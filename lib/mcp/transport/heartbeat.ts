import { atMost } from "../../concurrency/at_most.ts";

const BEAT_MS = 500;
const encoder = new TextEncoder();
const BEAT = encoder.encode(":\n\n");
const EVENT_STREAM = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

/**
 * Answers a tool call that has no session. A quick answer is passed on as it is. A slow one becomes
 * an event stream that carries a comment at every beat, for two reasons. Some clients give up on a
 * request that has had no headers for a minute. And a client cancels by hanging up, which Deno may
 * notice only when it next writes.
 */
export async function withHeartbeat(
  request: Request,
  respond: (request: Request) => Promise<Response>,
): Promise<Response> {
  const hangUp = new AbortController();
  const abort = (): void => hangUp.abort();
  request.signal.addEventListener("abort", abort);
  const { url, method, headers } = request;
  const pending = respond(new Request(url, { method, headers, signal: hangUp.signal }));
  const quick = await atMost(BEAT_MS, pending);
  if (quick && !isEventStream(quick)) return quick;

  let timer: ReturnType<typeof setInterval>;
  const body = new ReadableStream<Uint8Array>({
    async start(stream): Promise<void> {
      timer = setInterval(() => stream.enqueue(BEAT), BEAT_MS);
      try {
        const response = await pending;
        // The SDK writes one whole event in each chunk, so a beat never lands inside one.
        if (isEventStream(response)) {
          for await (const event of response.body!) stream.enqueue(event);
        } else stream.enqueue(encoder.encode(`event: message\ndata: ${await response.text()}\n\n`));
        stream.close();
      } finally {
        clearInterval(timer);
      }
    },
    cancel(): void {
      clearInterval(timer);
      abort();
    },
  });
  return new Response(body, { headers: EVENT_STREAM });
}

function isEventStream({ headers }: Response): boolean {
  return headers.get("content-type") === EVENT_STREAM["content-type"];
}
