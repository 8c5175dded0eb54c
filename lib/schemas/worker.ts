import { runInThisContext } from "node:vm";
import { messageOf } from "../errors/failure.ts";
import { type JsonObject, parseExact } from "../json/exact.ts";
import { compile } from "./compile.ts";
import { remembering } from "./recent.ts";
import type { Answer, Question } from "./threads.ts";

/**
 * In Deno a terminated Worker runs on until its code yields; only a `node:vm` timeout interrupts
 * it. So a check gets ever longer tries, between which the thread can end.
 */
const FIRST_TRY_MS = 500;
const LONGEST_TRY_MS = 4_000;

const scope = self as unknown as {
  onmessage(event: MessageEvent<Question>): void;
  postMessage(answer: Answer): void;
  check?(): string[];
};
const checkFor = remembering((text) => compile(parseExact(text) as JsonObject));

function answer(question: Question, timeout: number): void {
  scope.check = () => checkFor(question.schema)(question.value);
  try {
    scope.postMessage({ problems: runInThisContext("check()", { timeout }) });
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") {
      setTimeout(() => answer(question, Math.min(timeout * 2, LONGEST_TRY_MS)), 10);
    } else scope.postMessage({ failure: messageOf(error) });
  } finally {
    delete scope.check;
  }
}

scope.onmessage = ({ data }) => answer(data, FIRST_TRY_MS);
scope.postMessage("ready");
