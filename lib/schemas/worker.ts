import { messageOf } from "../failure.ts";
import { type JsonObject, parseExact } from "../json/exact.ts";
import { compile } from "./compile.ts";
import { remembering } from "./recent.ts";
import type { Answer, Question } from "./threads.ts";

const scope = self as unknown as {
  onmessage(event: MessageEvent<Question>): void;
  postMessage(answer: Answer): void;
};
const checkFor = remembering((text) => compile(parseExact(text) as JsonObject));

scope.onmessage = ({ data: { schema, value } }) => {
  try {
    scope.postMessage({ problems: checkFor(schema)(value) });
  } catch (error) {
    scope.postMessage({ failure: messageOf(error) });
  }
};
scope.postMessage("ready");
