import {
  type CallToolRequestParams,
  type CallToolResult,
  createRequestStateCodec,
  type ElicitRequestFormParams,
  inputRequired,
  type InputRequiredResult,
  INVALID_PARAMS,
  ProtocolError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { digestOf } from "../../json/digest.ts";
import type { Answer, ApprovalRequest, Context } from "../../kiln/kiln.ts";
import { type Dialog, PROMPT_MS } from "./dialogs.ts";
import type { ProgressListener } from "../results/progress.ts";
import { buildForm, readAnswer } from "./form.ts";
import { errorResult } from "../results/results.ts";

const MOST_WAITING = 100;
const ANSWER_KEY = "approval";
const NOT_APPROVED = "so nothing was approved by it. See list_tools for the tool's state; " +
  "calling a pending tool asks again.";

type Work = (context: Context) => Promise<CallToolResult>;

interface Question {
  form: ElicitRequestFormParams;
  /** Takes the client's response, or nothing if none will come. */
  answer(response?: unknown): void;
}

/** One operation of the kiln, which may last for several requests. */
class Operation {
  readonly #abort = new AbortController();
  readonly #questions: Question[] = [];
  #result?: Promise<CallToolResult>;
  #onQuestion?: () => void;
  #onProgress?: ProgressListener;
  #abandoned = false;

  constructor(readonly work: Work, readonly dialog: Dialog) {}

  /** Runs on behalf of `request` until it ends, or has a question. */
  async advance(
    request: ServerContext,
    onProgress?: ProgressListener,
  ): Promise<CallToolResult | Question> {
    const { signal } = request.mcpReq;
    // The signal also fires once a request is answered, which must not end a waiting operation.
    const cancel = (): void => {
      this.#abort.abort(signal.reason);
      this.abandon();
    };
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    this.#onProgress = onProgress;
    const asked = new Promise<undefined>((resolve) => this.#onQuestion = () => resolve(undefined));
    this.#result ??= this.work({
      signal: this.#abort.signal,
      onProgress: (progress) => this.#onProgress?.(progress),
      ask: (approval) => this.#ask(approval),
    });
    try {
      return this.#questions.shift() ?? await Promise.race([this.#result, asked]) ??
        this.#questions.shift() ?? await this.#result;
    } finally {
      signal.removeEventListener("abort", cancel);
      this.#onProgress = undefined;
    }
  }

  /** Lets the operation run to its end with nobody listening. Its questions all go unanswered. */
  abandon(): void {
    this.#abandoned = true;
    this.#result?.catch(() => {});
    for (const { answer } of this.#questions.splice(0)) answer();
  }

  #ask(approval: ApprovalRequest): Promise<Answer> {
    const form = buildForm(approval, this.dialog);
    if (!form || this.#abandoned) return Promise.resolve("unanswered");
    return new Promise((resolve) => {
      const answer = (response: unknown): void => resolve(readAnswer(response, this.dialog));
      this.#questions.push({ form, answer });
      this.#onQuestion?.();
    });
  }
}

interface Waiting {
  operation: Operation;
  question: Question;
  /** The digest of the call that must be repeated with the answer. */
  digest: string;
  timer: ReturnType<typeof setTimeout>;
}

/**
 * In 2026-07-28 a server asks by ending the request, and the client repeats it with the answer. The
 * operation waits here meanwhile, under a signed ticket that is good once, for that call alone.
 */
export class SuspendedCalls {
  readonly #waiting = new Map<string, Waiting>();
  /** A signature never expires, so that a late ticket and a forged one get different errors. */
  readonly #codec = createRequestStateCodec<string>({
    key: crypto.getRandomValues(new Uint8Array(32)),
    ttlSeconds: 2 ** 31,
  });

  constructor(readonly lifetimeMs: number = PROMPT_MS) {}

  /** Starts `work`, unless the request answers a question of work that has started. */
  async run(
    params: CallToolRequestParams,
    request: ServerContext,
    { work, dialog, onProgress }: { work: Work; dialog: Dialog; onProgress?: ProgressListener },
  ): Promise<CallToolResult | InputRequiredResult> {
    const state = request.mcpReq.requestState<string>();
    const operation = state === undefined
      ? new Operation(work, dialog)
      : await this.#resume(state, params, request);
    if (!operation) {
      return errorResult(
        `That prompt expired, was answered before, or belongs to another call, ${NOT_APPROVED}`,
      );
    }
    const step = await operation.advance(request, onProgress);
    if (!isQuestion(step)) return step;

    const ticket = crypto.randomUUID();
    const timer = setTimeout(() => this.#abandon(ticket), this.lifetimeMs);
    this.#waiting.set(ticket, { operation, question: step, digest: digestOfCall(params), timer });
    if (this.#waiting.size > MOST_WAITING) this.#abandon(this.#waiting.keys().next().value!);
    return inputRequired({
      inputRequests: { [ANSWER_KEY]: inputRequired.elicit(step.form) },
      requestState: await this.#codec.mint(ticket),
    });
  }

  close(): void {
    for (const ticket of this.#waiting.keys()) this.#abandon(ticket);
  }

  async #resume(
    state: string,
    params: CallToolRequestParams,
    request: ServerContext,
  ): Promise<Operation | undefined> {
    const ticket = await this.#codec.verify(state, request).catch(() => {
      const message = `This server did not issue that requestState, ${NOT_APPROVED}`;
      throw new ProtocolError(INVALID_PARAMS, message, { reason: "invalid_request_state" });
    });
    if (this.#waiting.get(ticket)?.digest !== digestOfCall(params)) this.#abandon(ticket);
    const waiting = this.#take(ticket);
    waiting?.question.answer(request.mcpReq.inputResponses?.[ANSWER_KEY]);
    return waiting?.operation;
  }

  #take(ticket: string): Waiting | undefined {
    const waiting = this.#waiting.get(ticket);
    this.#waiting.delete(ticket);
    clearTimeout(waiting?.timer);
    return waiting;
  }

  #abandon(ticket: string): void {
    const waiting = this.#take(ticket);
    waiting?.operation.abandon();
    waiting?.question.answer();
  }
}

function isQuestion(step: CallToolResult | Question): step is Question {
  return "form" in step;
}

function digestOfCall(params: CallToolRequestParams): string {
  return digestOf([params.name, params.arguments ?? {}]);
}
