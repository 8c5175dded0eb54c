import type { Tool } from "@modelcontextprotocol/client";
import { join } from "node:path";
import { withLock } from "../../files/lock.ts";
import { type JsonObject, parseExact, stringifyExact } from "../../json/exact.ts";
import type { Mask } from "../../secrets/mask.ts";
import { diskBlobStore } from "../../state/blob_store.ts";
import { escapeControls, shorten } from "../../text/plain_text.ts";
import { folderOf, type Server } from "../registry/server.ts";
import { describeShape, type Shape, widen } from "./shape.ts";

/** A tool of another server. All of it but `server` is that server's own words. */
export interface ServerTool {
  /** The name by which code calls it, such as `shop/get_order`. */
  name: string;
  server: string;
  description?: string;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  /** The types of what it has returned so far. */
  resultShape?: string;
}

interface Stored {
  /** When the server last listed its tools, in milliseconds since the epoch. */
  listedAt: number;
  tools: ServerTool[];
  shapes: [name: string, shape: Shape][];
}

const FILE = "tools.json";
/** A shape is learnt from this many results, and after them from one in this many. */
const SAMPLE = 20;
const MOST = { descriptionLength: 2_000, schemaLength: 16_000, shapeLength: 4_000 };

/** What a server's tools are known to be. It lasts, so that a search need not start the server. */
export class KnownTools {
  listedAt: number;
  readonly #server: Server;
  readonly #shapes: Map<string, Shape>;
  readonly #resultsSeen = new Map<string, number>();
  #tools: ServerTool[];
  #unsaved = false;
  #saving?: Promise<void>;

  constructor(server: Server) {
    this.#server = server;
    const { listedAt, tools, shapes } = this.#load();
    [this.listedAt, this.#tools, this.#shapes] = [listedAt, tools, new Map(shapes)];
  }

  get tools(): ServerTool[] {
    return this.#tools.map((tool) => {
      const shape = this.#shapes.get(tool.name);
      return { ...tool, resultShape: shape && shorten(describeShape(shape), MOST.shapeLength) };
    });
  }

  setTools(listed: Tool[], mask: Mask): void {
    const server = this.#server.name;
    const clean = (text: string): string => escapeControls(mask.text(text));
    const cleanSchema = (schema?: object): JsonObject | undefined => {
      const json = schema && mask.json(stringifyExact(schema));
      if (json === undefined || json.length > MOST.schemaLength) return undefined;
      return JSON.parse(json, (_, item) => typeof item === "string" ? escapeControls(item) : item);
    };
    this.#tools = listed.map(({ name, title, description = title, inputSchema, outputSchema }) => ({
      name: `${server}/${shorten(clean(name), 200)}`,
      server,
      description: description && shorten(clean(description), MOST.descriptionLength),
      inputSchema: cleanSchema(inputSchema),
      outputSchema: cleanSchema(outputSchema),
    }));
    this.listedAt = Date.now();
    this.#save();
  }

  /** `json` is a result that has been masked. */
  noteResult(tool: string, json: string): void {
    const seen = this.#resultsSeen.get(tool) ?? 0;
    this.#resultsSeen.set(tool, seen + 1);
    if (seen > SAMPLE && seen % SAMPLE !== 0) return;
    const shape = this.#shapes.getOrInsert(`${this.#server.name}/${tool}`, {});
    if (widen(shape, JSON.parse(json))) this.#save();
  }

  async saved(): Promise<void> {
    await this.#saving;
  }

  #load(): Stored {
    try {
      return parseExact(diskBlobStore(folderOf(this.#server)).read(FILE)!) as unknown as Stored;
    } catch {
      // The server is asked again if the file is missing or damaged.
      return { listedAt: 0, tools: [], shapes: [] };
    }
  }

  /** One write serves all the changes that come while it waits. A failed one only loses a cache. */
  #save(): void {
    if (this.#unsaved) return;
    this.#unsaved = true;
    const folder = folderOf(this.#server);
    this.#saving = withLock(join(folder, "tools.lock"), () => {
      this.#unsaved = false;
      // Another toolkiln may have called other tools meanwhile.
      const shapes = [...new Map([...this.#load().shapes, ...this.#shapes])];
      const stored: Stored = { listedAt: this.listedAt, tools: this.#tools, shapes };
      return diskBlobStore(folder).write(FILE, JSON.stringify(stored));
    }).catch(() => {});
  }
}
