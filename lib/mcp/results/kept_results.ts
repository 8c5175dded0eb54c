import type { EmbeddedResource, ResourceLink } from "@modelcontextprotocol/server";
import { Failure } from "../../errors/failure.ts";
import { KeptTexts, type Retention, startsCharacter } from "../../jobs/kept_texts.ts";
import { fitsIn, headOf } from "../../text/clip.ts";

const OWN_SCHEME = "toolkiln:";
export const RESULT_PREFIX = `${OWN_SCHEME}//results/`;
export const RESULT_GONE = "That result is gone. A result is kept for an hour at most, by the " +
  "server that made it. Call the tool again.";

/** Clients hang up on a message of 10 MiB, and a linked part is escaped once more on its way out. */
const PART_BYTES = 10_000_000;
/** A page is sent as text and as structured content, and Codex cuts the two together at 40 KB. */
const PAGE_BYTES = 16_000;
const RETENTION: Retention = { ms: 60 * 60_000, bytes: 1024 ** 3, count: 200 };
const ESCAPED = new Uint8Array(256).map((_, byte) =>
  Number(byte < 32 || byte === 34 || byte === 92)
);

type Label =
  /** `bounds` has the byte offset at which each linked part starts, and then the size. */
  | { kind: "result"; bounds: number[] }
  /** `form` is the field of the resource's contents that the text fills. */
  | { kind: "resource"; mimeType?: string; form: "text" | "blob" };

/** A part of a kept result. Offsets and the total count characters. */
export interface Page {
  id: string;
  offset: number;
  /** It is absent from the last page. */
  next_offset?: number;
  total: number;
  text: string;
}

/** Results that a client might cut, and resources that results embed. */
export class KeptResults {
  readonly #texts: KeptTexts<Label>;

  constructor(retention: Retention = RETENTION) {
    this.#texts = new KeptTexts(retention);
  }

  /** Stores a text, and returns links to it: as many as it takes for each part to fit a message. */
  keep(id: string, utf8: Uint8Array): ResourceLink[] {
    const bounds = findBounds(utf8);
    this.#texts.keep(RESULT_PREFIX + id, utf8, { kind: "result", bounds });
    const count = bounds.length - 1;
    return bounds.slice(1).map((end, index) => ({
      type: "resource_link",
      uri: RESULT_PREFIX + (count === 1 ? id : `${id}/${index + 1}`),
      name: count === 1 ? "The whole result" : `Part ${index + 1} of ${count}`,
      mimeType: mimeTypeOf(count),
      size: end - bounds[index],
    }));
  }

  /** The protocol lets a client read an embedded resource again by its URI. */
  keepEmbedded({ resource }: EmbeddedResource): void {
    const { uri, mimeType } = resource;
    if (uri.toLowerCase().startsWith(OWN_SCHEME)) return;
    const [form, text] = "text" in resource
      ? ["text", resource.text] as const
      : ["blob", resource.blob] as const;
    try {
      this.#texts.keep(uri, new TextEncoder().encode(text), { kind: "resource", mimeType, form });
    } catch {
      // The result itself carries the resource, so only a second read is lost.
    }
  }

  read(uri: string): EmbeddedResource["resource"] | undefined {
    const [, whole = uri, number] = /^(toolkiln:.*)\/(\d+)$/.exec(uri) ?? [];
    const { text, label } = this.#texts.get(whole) ?? {};
    if (!text || !label) return undefined;
    if (label.kind === "resource") {
      const { mimeType, form } = label;
      const body = text.read();
      return form === "text" ? { uri, mimeType, text: body } : { uri, mimeType, blob: body };
    }
    const { bounds } = label;
    const count = bounds.length - 1;
    const part = Number(number ?? (count === 1 ? 1 : 0));
    if (part < 1 || part > count) return undefined;
    return { uri, mimeType: mimeTypeOf(count), text: text.read(bounds[part - 1], bounds[part]) };
  }

  /** Reads as much from `offset` as every client shows whole. */
  page(id: string, offset: number): Page {
    const kept = this.#texts.get(RESULT_PREFIX + id)?.text;
    if (!kept) throw new Failure(RESULT_GONE);
    const total = kept.characters;
    if (offset > total) {
      throw new Failure(`The offset ${offset} is past the end of its ${total} characters.`);
    }
    let text = kept.slice(offset, PAGE_BYTES);
    for (let bytes = PAGE_BYTES; !fitsIn(JSON.stringify(text), PAGE_BYTES + 2); bytes *= 0.9) {
      text = headOf(text, Math.floor(bytes));
    }
    const end = offset + [...text].length;
    return { id, offset, ...end < total && { next_offset: end }, total, text };
  }

  close(): void {
    this.#texts.close();
  }
}

function mimeTypeOf(parts: number): string {
  return parts === 1 ? "application/json" : "text/plain";
}

/** Splits JSON between characters, into parts that each fit in a message once escaped. */
function findBounds(json: Uint8Array): number[] {
  const bounds = [0];
  for (let at = 0, escaped = 0; json.length * 2 > PART_BYTES && at < json.length; at++) {
    if (escaped >= PART_BYTES && startsCharacter(json[at])) {
      bounds.push(at);
      escaped = 0;
    }
    escaped += 1 + ESCAPED[json[at]];
  }
  return [...bounds, json.length];
}
