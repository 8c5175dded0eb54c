import {
  type CallToolRequestParams,
  INVALID_PARAMS,
  McpServer,
  ProtocolError,
  type ServerContext,
  type ServerExtension,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import manifest from "../../deno.json" with { type: "json" };
import { hasSkills } from "../skills/store.ts";
import { instructionsFor } from "./instructions.ts";
import { Peer } from "./peer.ts";
import type { Service } from "./service.ts";
import type { Settings } from "./settings.ts";
import type { Tasks } from "./tasks.ts";
import { InFlight } from "./in_flight.ts";

/** Passes on the params as sent. The SDK has checked them, but its copy drops a `__proto__` key. */
const AS_SENT: StandardSchemaV1<CallToolRequestParams> = {
  "~standard": {
    version: 1,
    vendor: "toolkiln",
    validate: (value) => ({ value: value as CallToolRequestParams }),
  },
};

interface Connection {
  era: "legacy" | "modern";
  /** The SDK's server outlives one request, so it can tell its client of changes. */
  lasting: boolean;
}

/**
 * Makes one SDK server for each connection. They share one `Service`, which is loaded late so that
 * the handshake does not wait for the core.
 */
export class ServerFactory {
  readonly inFlight: InFlight = new InFlight();
  /** Called when the tool list changes, so that clients with no lasting server can be told. */
  onChange?: () => void;
  readonly #settings: Settings;
  readonly #instructions: string;
  readonly #stateless: boolean;
  readonly #peers = new Set<Peer>();
  #loading?: Promise<Service>;
  #service?: Service;
  #tasks?: Tasks;
  #skills?: ServerExtension;

  /** A `stateless` server may never see a client's next request, so it asks the user nothing. */
  constructor(settings: Settings, { stateless = false } = {}) {
    this.#settings = settings;
    this.#stateless = stateless;
    this.#instructions = instructionsFor(settings);
  }

  load(): Promise<Service> {
    return this.#loading ??= import("./service.ts").then(({ Service }) =>
      this.#service = new Service(this.#settings, () => {
        for (const peer of this.#peers) peer.announce();
        this.onChange?.();
      })
    );
  }

  /** Only 2026-07-28 has the tasks extension, so only its clients wait for that to load. */
  async createFor(connection: Connection): Promise<McpServer> {
    await this.loadSkills();
    if (connection.era === "legacy") return this.create(connection);
    const { Tasks } = await import("./tasks.ts");
    this.#tasks ??= new Tasks(async () => (await this.load()).jobs());
    // Another replica could not answer for a task that this one started.
    return this.create(connection, this.#stateless ? undefined : this.#tasks);
  }

  /** Only a project that has Skills offers their extension, or waits for it to load. */
  async loadSkills(): Promise<void> {
    const { project } = this.#settings;
    if (hasSkills(project)) this.#skills ??= (await import("./skills.ts")).skillsExtension(project);
  }

  create({ era, lasting }: Connection, tasks?: Tasks): McpServer {
    const product = new McpServer({ name: "toolkiln", version: manifest.version }, {
      instructions: this.#instructions,
      extensions: [tasks?.extension, this.#skills].filter((one) => one !== undefined),
    });
    // Over HTTP, the SDK checks Mcp-Param headers against the schema that this gives it.
    product.toolInputSchemaJson = (name) => this.#service?.definitionOf(name)?.inputSchema;
    const { server } = product;
    const peer = new Peer(server, { era, mayAsk: !this.#stateless });
    if (lasting) {
      this.#peers.add(peer);
      server.onclose = () => this.#peers.delete(peer);
    }
    const serve = <T>(work: (service: Service) => Promise<T> | T): Promise<T> =>
      this.inFlight.track(this.load().then(work));

    server.registerCapabilities({
      tools: { listChanged: lasting || era === "modern" },
      resources: {},
    });
    server.setRequestHandler("tools/list", ({ params }) => {
      refuseCursor(params);
      return serve((service) => service.listTools());
    });
    server.setRequestHandler(
      "tools/call",
      { params: AS_SENT },
      (params, request: ServerContext) =>
        serve((service) => service.callTool(params, request, { peer, tasks })),
    );
    server.setRequestHandler("resources/list", ({ params }) => {
      refuseCursor(params);
      return serve(({ resources }) => resources.list());
    });
    server.setRequestHandler("resources/templates/list", ({ params }) => {
      refuseCursor(params);
      return { resourceTemplates: [] };
    });
    server.setRequestHandler(
      "resources/read",
      ({ params }) => serve(({ resources }) => resources.read(params.uri)),
    );
    return product;
  }

  async close(): Promise<void> {
    await (await this.load()).close();
  }
}

/** Every list is sent whole, so no cursor can be one that this server gave out. */
function refuseCursor({ cursor }: { cursor?: string } = {}): void {
  if (cursor) throw new ProtocolError(INVALID_PARAMS, "Unknown cursor. List again without one.");
}
