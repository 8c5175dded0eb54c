import { parseExact } from "../../../../lib/json/exact.ts";
import type { Fault } from "../../../wire.ts";
import type { Report } from "../messages.ts";
import { encode } from "./encode.ts";

/** The second parameter of an entry point. */
export interface Context {
  progress(done: number, total?: number, message?: string): void;
  call(name: string, args?: object): Promise<unknown>;
  image(bytes: Uint8Array | ArrayBuffer, mimeType?: string): object;
}

/** A called tool failed. */
export class ToolError extends Error {
  override name = "ToolError";
  readonly type: string;
  readonly refusal: Fault["refusal"];

  constructor(tool: string, fault: Fault) {
    super(`The tool "${tool}" failed: ${fault.type}: ${fault.message}`);
    this.type = fault.type;
    this.refusal = fault.refusal;
  }
}

const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8/, "image/gif"],
  [/^RIFF[^]{4}WEBP/, "image/webp"],
  [/<svg\b/, "image/svg+xml"],
];

function image(data: Uint8Array | ArrayBuffer, mimeType?: string): object {
  if (!(data instanceof Uint8Array || data instanceof ArrayBuffer)) {
    throw new TypeError(`context.image takes a Uint8Array or an ArrayBuffer, not ${typeof data}.`);
  }
  const bytes = data instanceof ArrayBuffer ? new Uint8Array(data) : data;
  const head = String.fromCharCode(...bytes.subarray(0, 512));
  mimeType ??= SIGNATURES.find(([signature]) => signature.test(head))?.[1];
  if (!mimeType) {
    throw new TypeError("The bytes are no PNG, JPEG, GIF, WebP or SVG. Pass their MIME type too.");
  }
  return { $content: [{ type: "image", data: bytes.toBase64(), mimeType }] };
}

type Answer = { kind: string; payload: string };

/** Tickets start from the time, so that a late answer to an earlier Worker matches none here. */
let tickets = Date.now() * 1_000;
let current: { waiting: Map<string, (answer: Answer) => void> } | undefined;

/** Makes the context of a new call. An earlier one, which a kept-alive tool may hold, goes dead. */
export function openContext(report: (report: Report) => void): Context {
  const call = current = { waiting: new Map() };
  return {
    progress(done, total, message) {
      const payload = encode({ done, total, message }, "progress");
      if (current === call) report({ kind: "progress", payload });
    },
    async call(name, args = {}) {
      if (current !== call) throw new Error("context.call was used after its call had returned.");
      const ticket = `${++tickets}`;
      const request = `"name":${encode(name, "name")},"arguments":${encode(args, "arguments")}`;
      report({ kind: "call", payload: `{"ticket":"${ticket}",${request}}` });
      const answer = await new Promise<Answer>((resolve) => call.waiting.set(ticket, resolve));
      if (answer.kind === "error") throw new ToolError(name, JSON.parse(answer.payload));
      return parseExact(answer.payload);
    },
    image: (data, mimeType) => image(data, mimeType),
  };
}

export function closeContext(): void {
  current = undefined;
}

export function deliverAnswer(ticket: string, answer: Answer): void {
  current?.waiting.get(ticket)?.(answer);
}
