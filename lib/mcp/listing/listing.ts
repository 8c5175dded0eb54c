import type { Tool as Definition } from "@modelcontextprotocol/server";
import type { Entry } from "../../catalog/entry.ts";
import { atMost } from "../../concurrency/at_most.ts";
import { type JsonObject, stringifyExact } from "../../json/exact.ts";
import type { Kiln, Tool } from "../../kiln/kiln.ts";
import { portableOutputSchema, portableSchema } from "../../schemas/portable/portable.ts";
import { BUILTINS } from "../builtins/mod.ts";
import { deleteInvalidHeaderHints } from "./header_hints.ts";
import { listableNames } from "./names.ts";
import { resultSchema } from "../results/results.ts";
import type { Settings } from "../settings.ts";
import { parseWellFormed } from "../results/structured.ts";

/** Clients put their own prefix before a name, and fail every request if that passes 64. */
const LONGEST_NAME = 48;
/** These limits, in characters of JSON, protect a model's context and the size of a message. */
const LARGEST = { tool: 100_000, list: 3_000_000 };
/** A list waits this long for inferred schemas, because one client gives up after five seconds. */
const INFERRING_MS = 2_000;
const ANY_ARGUMENTS = { type: "object" as const, properties: {} };
const UNTRUSTED = "Pending: hidden until the user approves it. Call it to ask them.";

interface Selection {
  tools: readonly Tool[];
  listed: Definition[];
  /** Listed tools whose schemas are still to be inferred. */
  toInfer: Tool[];
}

/** The custom tools of `tools/list`. */
export class Listing {
  readonly #kiln: Kiln;
  readonly #settings: Settings;
  readonly #onChange: () => void;
  /** The schemas of entries that were written by hand without one. */
  readonly #inferred = new WeakMap<Entry, JsonObject>();
  #definitions = new WeakMap<Tool, Definition | undefined>();
  #inferring = false;
  #latest?: Selection;
  #closed = false;

  constructor(kiln: Kiln, settings: Settings, onChange: () => void) {
    this.#kiln = kiln;
    this.#settings = settings;
    this.#onChange = onChange;
  }

  /** Lists the most recently changed tools that fit the limit, in name order. */
  async list(): Promise<Definition[]> {
    const { listed, toInfer } = this.#current();
    if (!toInfer.length || this.#inferring) return listed;
    this.#inferring = true;
    const inferring = this.#infer(toInfer).finally(() => {
      this.#inferring = false;
      this.#latest = undefined;
      this.#definitions = new WeakMap();
    });
    await atMost(INFERRING_MS, inferring);
    if (this.#inferring) inferring.then(this.#onChange);
    return this.#current().listed;
  }

  /** How the tool is, or would be, listed. Some tools have no form that every client accepts. */
  definitionOf(tool: Tool): Definition | undefined {
    if (!this.#definitions.has(tool)) this.#definitions.set(tool, this.#define(tool));
    return this.#definitions.get(tool);
  }

  close(): void {
    this.#closed = true;
  }

  #define({ name, state, trusted, entry }: Tool): Definition | undefined {
    if (state === "invalid" || name.length > LONGEST_NAME || BUILTINS.has(name)) return undefined;
    if (!trusted || !entry) return { name, description: UNTRUSTED, inputSchema: ANY_ARGUMENTS };
    const schema = entry.input_schema ?? this.#inferred.get(entry) ?? ANY_ARGUMENTS;
    const inputSchema = this.#settings.exactSchemas
      ? { ...schema, type: "object" }
      : portableSchema(schema);
    const output = entry.output_schema && portableOutputSchema(entry.output_schema);
    const json = stringifyExact({
      name,
      description: entry.description,
      inputSchema,
      outputSchema: output && resultSchema(output),
      annotations: annotationsOf(entry),
    });
    if (!inputSchema || json.length > LARGEST.tool) return undefined;
    // Parsing turns a big integer, which the SDK cannot send, into the number a client would read.
    const definition = parseWellFormed(json) as Definition;
    deleteInvalidHeaderHints(definition.inputSchema as JsonObject);
    return definition;
  }

  #current(): Selection {
    const tools = this.#kiln.tools();
    if (this.#latest?.tools === tools) return this.#latest;
    const listed: Definition[] = [];
    const toInfer = [];
    const listable = listableNames([...BUILTINS.keys(), ...tools.map(({ name }) => name)]);
    let size = 0;
    for (const tool of tools.toSorted(newestFirst)) {
      if (listed.length >= this.#settings.listLimit || size > LARGEST.list) break;
      const definition = listable.has(tool.name) && this.definitionOf(tool);
      if (!definition) continue;
      listed.push(definition);
      size += JSON.stringify(definition).length;
      const { trusted, entry } = tool;
      if (trusted && entry && !entry.input_schema && !this.#inferred.has(entry)) toInfer.push(tool);
    }
    listed.sort((a, b) => a.name < b.name ? -1 : 1);
    return this.#latest = { tools, listed, toInfer };
  }

  async #infer(tools: Tool[]): Promise<void> {
    for (const { name, entry } of tools) {
      if (this.#closed) return;
      // A schema that cannot be inferred is explained when the tool is called.
      this.#inferred.set(entry!, await this.#kiln.schemaOf(name).catch(() => ANY_ARGUMENTS));
    }
  }
}

function newestFirst(a: Tool, b: Tool): number {
  return b.changedAt - a.changedAt || Number(b.trusted) - Number(a.trusted);
}

/** The sandbox enforces these hints. */
function annotationsOf({ permissions = {} }: Entry): Definition["annotations"] {
  const { write, net, run, tools, unsandboxed } = permissions;
  const openWorldHint = Boolean(unsandboxed || net?.length || tools?.length);
  return { readOnlyHint: !(openWorldHint || write?.length || run?.length), openWorldHint };
}
