import type { EmbeddedResource, ResourceLink } from "@modelcontextprotocol/server";

const OWN_SCHEME = "toolkiln:";
export const RESULT_PREFIX = `${OWN_SCHEME}//results/`;

/** Clients hang up on a message of 10 MiB, and a part is escaped once more on its way out. */
const PART_BYTES = 10_000_000;
const RETENTION = { ms: 60 * 60_000, bytes: 1024 ** 3, parts: 200 };
const ESCAPED = new Uint8Array(256).map((_, byte) =>
  Number(byte < 32 || byte === 34 || byte === 92)
);

interface Part {
  file: Deno.FsFile;
  size: number;
  mimeType?: string;
  /** Which field of the resource's contents the file holds. */
  form: "text" | "blob";
  timer: ReturnType<typeof setTimeout>;
}

/**
 * Results too large to send inline, and resources that results embed. Each lies in a file that has
 * no name, so that no tool can find it and nothing is left behind, however the server ends.
 */
export class KeptResults {
  readonly #parts = new Map<string, Part>();
  #bytes = 0;

  constructor(readonly retention: typeof RETENTION = RETENTION) {}

  /** Stores `json` and returns links to it, as many as it takes for each part to fit a message. */
  keep(json: Uint8Array): ResourceLink[] {
    const pieces = split(json);
    const whole = pieces.length === 1;
    const id = crypto.randomUUID();
    return pieces.map((piece, index) => {
      const uri = RESULT_PREFIX + (whole ? id : `${id}/${index + 1}`);
      const mimeType = whole ? "application/json" : "text/plain";
      this.#store(uri, piece, { mimeType, form: "text" });
      const name = whole ? "The whole result" : `Part ${index + 1} of ${pieces.length}`;
      return { type: "resource_link", uri, name, mimeType, size: piece.length };
    });
  }

  /** The protocol lets a client read an embedded resource again by its URI. */
  keepEmbedded({ resource }: EmbeddedResource): void {
    const { uri, mimeType } = resource;
    if (uri.toLowerCase().startsWith(OWN_SCHEME)) return;
    if (this.#parts.has(uri)) this.#drop(uri);
    const [form, text] = "text" in resource
      ? ["text", resource.text] as const
      : ["blob", resource.blob] as const;
    try {
      this.#store(uri, new TextEncoder().encode(text), { mimeType, form });
    } catch {
      // The result itself carries the resource, so only a second read is lost.
    }
  }

  read(uri: string): EmbeddedResource["resource"] | undefined {
    const part = this.#parts.get(uri);
    if (!part) return undefined;
    const bytes = new Uint8Array(part.size);
    part.file.seekSync(0, Deno.SeekMode.Start);
    for (let at = 0; at < part.size;) at += part.file.readSync(bytes.subarray(at)) ?? part.size;
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    const { mimeType, form } = part;
    return form === "text" ? { uri, mimeType, text } : { uri, mimeType, blob: text };
  }

  close(): void {
    for (const uri of this.#parts.keys()) this.#drop(uri);
  }

  #store(uri: string, bytes: Uint8Array, kind: Pick<Part, "mimeType" | "form">): void {
    for (const oldest of this.#parts.keys()) {
      const { parts, bytes: most } = this.retention;
      if (this.#parts.size < parts && this.#bytes + bytes.length <= most) break;
      this.#drop(oldest);
    }
    const file = namelessFile();
    try {
      for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
    } catch (error) {
      file.close();
      throw error;
    }
    const timer = setTimeout(() => this.#drop(uri), this.retention.ms);
    this.#parts.set(uri, { file, size: bytes.length, timer, ...kind });
    this.#bytes += bytes.length;
  }

  #drop(uri: string): void {
    const { file, size, timer } = this.#parts.get(uri)!;
    this.#parts.delete(uri);
    this.#bytes -= size;
    clearTimeout(timer);
    file.close();
  }
}

function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "toolkiln-result-" });
  try {
    return Deno.openSync(path, { read: true, write: true });
  } finally {
    Deno.removeSync(path);
  }
}

/** Splits JSON between characters, into parts that each fit in a message once escaped. */
function split(json: Uint8Array): Uint8Array[] {
  if (json.length * 2 <= PART_BYTES) return [json];
  const pieces = [];
  let from = 0;
  for (let at = 0, escaped = 0; at < json.length; at++) {
    if (escaped >= PART_BYTES && (json[at] & 0xc0) !== 0x80) {
      pieces.push(json.subarray(from, at));
      [from, escaped] = [at, 0];
    }
    escaped += 1 + ESCAPED[json[at]];
  }
  return [...pieces, json.subarray(from)];
}
