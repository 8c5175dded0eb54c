import {
  type CallToolRequestParams,
  type CallToolResult,
  type InputRequiredResult,
  INVALID_PARAMS,
  type ListToolsResult,
  ProtocolError,
  type ServerContext,
  type Tool as Definition,
} from "@modelcontextprotocol/server";
import { Failure, messageOf, UnknownTool } from "../errors/failure.ts";
import type { Json, JsonObject } from "../json/exact.ts";
import type { Context, Kiln, Request } from "../kiln/kiln.ts";
import { openKiln } from "../kiln/open.ts";
import { didYouMean } from "../text/nearest.ts";
import { builtinArguments } from "./builtin_arguments.ts";
import { BUILTIN_DEFINITIONS, CHANGING } from "./builtin_definitions.ts";
import { runBuiltin } from "./builtins.ts";
import { Listing } from "./listing.ts";
import type { Peer } from "./peer.ts";
import { progressTo } from "./results/progress.ts";
import { isYes, promptFor } from "./approval/form.ts";
import { withRemedies } from "./remedies.ts";
import { Resources } from "./resources.ts";
import { builtinResult, errorResult, toolResult } from "./results/results.ts";
import type { Settings } from "./settings.ts";
import { SuspendedCalls } from "./approval/suspended_calls.ts";

/** Long enough for the client's first `tools/list` to be answered first. */
const PRELOAD_MS = 10;

/** Answers the requests of every connection from one kiln. */
export class Service {
  readonly resources: Resources = new Resources();
  readonly #suspended = new SuspendedCalls();
  readonly #settings: Settings;
  readonly #onChange: () => void;
  readonly #builtins: Map<string, Definition>;
  readonly #preload: ReturnType<typeof setTimeout>;
  #opened?: { kiln: Kiln; listing: Listing };

  constructor(settings: Settings, onChange: () => void) {
    this.#settings = settings;
    this.#onChange = onChange;
    const served = BUILTIN_DEFINITIONS
      .filter(({ name }) => !(settings.options.readOnly && CHANGING.has(name)));
    this.#builtins = new Map(served.map((definition) => [definition.name, definition]));
    unlessFailing(() => this.#open());
    this.#preload = setTimeout(() => this.#opened?.kiln.preload(), PRELOAD_MS);
  }

  async listTools(): Promise<ListToolsResult> {
    const builtins = [...this.#builtins.values()];
    try {
      return { tools: [...builtins, ...await this.#open().listing.list()] };
    } catch (error) {
      // The built-ins are how the agent hears what is wrong with the catalog.
      if (!(error instanceof Failure)) console.error("toolkiln:", error);
      return { tools: builtins };
    }
  }

  /** The schema of a custom tool, as it is listed. */
  inputSchemaOf(name: string): Definition["inputSchema"] | undefined {
    return this.#builtins.has(name) ? undefined : this.#definitionOf(name)?.inputSchema;
  }

  callTool(
    params: CallToolRequestParams,
    request: ServerContext,
    peer: Peer,
  ): Promise<CallToolResult | InputRequiredResult> {
    const work = (context: Context): Promise<CallToolResult> => this.#run(params, context);
    const start = (): Promise<CallToolResult | InputRequiredResult> => {
      const asks = peer.takesForms(request);
      if (asks && peer.era === "modern") return this.#suspended.run(params, request, work);
      const ask = async (approval: Request): Promise<boolean> => {
        const form = promptFor(approval);
        return form !== undefined && isYes(await peer.elicit(form, request));
      };
      const { signal } = request.mcpReq;
      return work({ signal, onProgress: progressTo(request), ask: asks ? ask : undefined });
    };
    return CHANGING.has(params.name) ? peer.changing(request, start) : start();
  }

  async close(): Promise<void> {
    clearTimeout(this.#preload);
    this.#suspended.close();
    this.#opened?.listing.close();
    await this.#opened?.kiln.close();
    this.resources.kept.close();
  }

  /** A state folder that cannot be opened is tried again, and reported, at each use. */
  #open(): { kiln: Kiln; listing: Listing } {
    if (!this.#opened) {
      const { project, options } = this.#settings;
      const kiln = openKiln(project, options);
      this.#opened = { kiln, listing: new Listing(kiln, this.#settings, this.#onChange) };
      kiln.onChange(this.#onChange);
    }
    return this.#opened;
  }

  async #run(params: CallToolRequestParams, context: Context): Promise<CallToolResult> {
    const { name } = params;
    const sent = (params.arguments ?? {}) as JsonObject;
    const builtin = this.#builtins.get(name);
    try {
      if (!builtin) return await this.#call(name, sent, { context, direct: true });
      if (name !== "call_tool") {
        const reply = await runBuiltin(this.#open().kiln, builtin, { sent, context });
        return builtinResult(reply, this.resources.kept);
      }
      const target = builtinArguments(builtin, sent);
      return await this.#call(target.name, target.arguments, { context, direct: false });
    } catch (error) {
      if (error instanceof UnknownTool && !builtin) {
        const hint = /Did you mean/.test(error.message)
          ? ""
          : didYouMean(name, this.#builtins.keys());
        throw new ProtocolError(INVALID_PARAMS, (error.message + hint).toWellFormed());
      }
      if (error instanceof Failure) return errorResult(withRemedies(error.message, error.remedies));
      if (context.signal?.aborted) return errorResult(messageOf(error));
      console.error("toolkiln:", error);
      return errorResult(
        `toolkiln itself failed: ${messageOf(error)}. Try again; if it persists, the user can ` +
          "run `toolkiln doctor`.",
      );
    }
  }

  async #call(
    name: string,
    args: Json | undefined,
    { context, direct }: { context: Context; direct: boolean },
  ): Promise<CallToolResult> {
    // Clients let the user allow each built-in apart, and call_tool must not be a way round that.
    if (this.#builtins.has(name)) throw new Failure(`${name} is a built-in. Call it directly.`);
    if (CHANGING.has(name)) throw new UnknownTool(`This server is read-only: it has no ${name}.`);
    return toolResult(await this.#open().kiln.call(name, args, context), {
      kept: this.resources.kept,
      promised: () => direct && this.#definitionOf(name)?.outputSchema !== undefined,
    });
  }

  #definitionOf(name: string): Definition | undefined {
    return unlessFailing(() => {
      const { kiln, listing } = this.#open();
      return listing.definitionOf(kiln.tool(name));
    });
  }
}

/** For a failure that the next call of a tool will report. */
function unlessFailing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof Failure)) console.error("toolkiln:", error);
    return undefined;
  }
}
