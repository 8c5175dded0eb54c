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
import type { JsonObject } from "../json/exact.ts";
import type { Context, Kiln } from "../kiln/kiln.ts";
import { openKiln } from "../kiln/open.ts";
import { didYouMean } from "../text/nearest.ts";
import { SuspendedCalls } from "./approval/suspended_calls.ts";
import type { Builtin } from "./builtins/builtin.ts";
import { callStoredTool } from "./builtins/calling.ts";
import { BUILTINS } from "./builtins/mod.ts";
import { Listing } from "./listing/listing.ts";
import type { Peer } from "./peer.ts";
import { withRemedies } from "./remedies.ts";
import { Resources } from "./resources.ts";
import { withProgress } from "./results/progress.ts";
import { builtinResult, errorResult, toolResult } from "./results/results.ts";
import type { Settings } from "./settings.ts";
import type { Report, Tasks } from "./tasks.ts";

/** Preloading waits this long, so that the client's first `tools/list` is answered before it. */
const PRELOAD_MS = 10;

/** Answers the requests of every connection from one kiln. */
export class Service {
  readonly resources: Resources;
  readonly #suspended = new SuspendedCalls();
  readonly #settings: Settings;
  readonly #onChange: () => void;
  readonly #preload: ReturnType<typeof setTimeout>;
  #opened?: { kiln: Kiln; listing: Listing };

  constructor(settings: Settings, onChange: () => void) {
    this.#settings = settings;
    this.#onChange = onChange;
    this.resources = new Resources(settings.project);
    ignoreFailure(() => this.#open());
    this.#preload = setTimeout(() => this.#opened?.kiln.preload(), PRELOAD_MS);
  }

  /** Whether the state folder can be opened and the catalog parses. */
  isHealthy(): boolean {
    return ignoreFailure(() => this.#open().kiln.tools()) !== undefined;
  }

  async listTools(): Promise<ListToolsResult> {
    const builtins = this.#builtins().map(({ definition }) => definition);
    try {
      return { tools: [...builtins, ...await this.#open().listing.list()] };
    } catch (error) {
      // The agent hears what is wrong with the catalog when it calls a built-in.
      if (!(error instanceof Failure)) console.error("toolkiln:", error);
      return { tools: builtins };
    }
  }

  /** How a custom tool is, or would be, listed. */
  definitionOf(name: string): Definition | undefined {
    return ignoreFailure(() => {
      const { kiln, listing } = this.#open();
      return listing.definitionOf(kiln.tool(name));
    });
  }

  callTool(
    params: CallToolRequestParams,
    request: ServerContext,
    { peer, tasks }: { peer: Peer; tasks?: Tasks },
  ): Promise<CallToolResult | InputRequiredResult> {
    const asTask = tasks?.isDeclaredBy(request) ? tasks.answer.bind(tasks, request) : undefined;
    const work = (context: Context): Promise<CallToolResult> =>
      this.#dispatch(params, context, asTask).catch((error) =>
        this.#explain(error, params, context)
      );
    const start = (): Promise<CallToolResult | InputRequiredResult> =>
      withProgress(request, (onProgress) => {
        const { signal } = request.mcpReq;
        const dialog = peer.dialog(request);
        if (!dialog) return work({ signal, onProgress });
        if (peer.era === "modern") {
          return this.#suspended.run(params, request, { work, dialog, onProgress });
        }
        return work({ signal, onProgress, ask: (approval) => peer.ask(approval, dialog, request) });
      });
    return BUILTINS.get(params.name)?.changesCatalog ? peer.changing(request, start) : start();
  }

  jobs(): ReturnType<Kiln["jobs"]> {
    return this.#open().kiln.jobs();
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

  #serves({ changesCatalog }: Builtin): boolean {
    return !(changesCatalog && this.#settings.options.readOnly);
  }

  #builtins(): Builtin[] {
    return [...BUILTINS.values()].filter((builtin) => this.#serves(builtin));
  }

  async #dispatch(
    params: CallToolRequestParams,
    call: Context,
    asTask?: (job: string, report: Report) => Promise<CallToolResult>,
  ): Promise<CallToolResult> {
    const { name } = params;
    const sent = (params.arguments ?? {}) as JsonObject;
    const { kept } = this.resources;
    const { kiln } = this.#open();
    const context = { ...call, kept, takesTasks: asTask !== undefined };
    const builtin = BUILTINS.get(name);
    const isBuiltin = builtin !== undefined && this.#serves(builtin);
    const reply = isBuiltin
      ? await builtin.call(sent, kiln, context)
      : await callStoredTool({ name, args: sent }, kiln, context);
    if ("data" in reply) return builtinResult(reply.data, kept);
    const hasOutputSchema = (): boolean =>
      !isBuiltin && this.definitionOf(name)?.outputSchema !== undefined;
    const report: Report = (outcome) => toolResult(outcome, { kept, hasOutputSchema });
    return "task" in reply ? await asTask!(reply.task, report) : report(reply.outcome);
  }

  #explain(error: unknown, params: CallToolRequestParams, { signal }: Context): CallToolResult {
    if (error instanceof UnknownTool) return this.#explainUnknown(error, params);
    if (error instanceof Failure) return errorResult(withRemedies(error.message, error.remedies));
    if (signal?.aborted) return errorResult(messageOf(error));
    console.error("toolkiln:", error);
    return errorResult(
      `toolkiln itself failed: ${messageOf(error)}. Try again; if it persists, the user can ` +
        "run `toolkiln doctor`.",
    );
  }

  /** An unknown name is a protocol error in `tools/call`, and a tool error in a built-in's `name`. */
  #explainUnknown(error: UnknownTool, params: CallToolRequestParams): CallToolResult {
    const served = this.#builtins().map(({ definition }) => definition.name);
    const inArguments = served.includes(params.name);
    const name = inArguments ? String(params.arguments?.name) : params.name;
    let message = error.message + (error.nearest ? "" : didYouMean(name, served));
    if (served.includes(name)) {
      message = `${name} is a built-in, and not in the catalog. It cannot be changed, removed or ` +
        "viewed. To use it, call it directly.";
    } else if (BUILTINS.has(name)) {
      message = `${name} is a built-in that this server leaves out, because it is read-only.`;
    }
    if (inArguments) return errorResult(message);
    throw new ProtocolError(INVALID_PARAMS, message.toWellFormed());
  }
}

/** Returns nothing in place of a failure, which the next call of a tool will report. */
function ignoreFailure<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof Failure)) console.error("toolkiln:", error);
    return undefined;
  }
}
