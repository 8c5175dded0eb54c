import {
  type CallToolRequestParams,
  McpServer,
  type ServerContext,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import manifest from "../../deno.json" with { type: "json" };
import { instructionsFor } from "./instructions.ts";
import { Peer } from "./peer.ts";
import type { Service } from "./service.ts";
import type { Settings } from "./settings.ts";
import { InFlight } from "./waiting.ts";

/** The SDK has checked the request by then, and its parsed copy lacks a key named `__proto__`. */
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

/** Makes the SDK's servers, one for each connection, over one service that is loaded late. */
export class Front {
  readonly inFlight: InFlight = new InFlight();
  /** Hears that the tool list changed, for clients that have no lasting server. */
  onChange?: () => void;
  readonly #settings: Settings;
  readonly #instructions: string;
  readonly #stateless: boolean;
  readonly #peers = new Set<Peer>();
  #loading?: Promise<Service>;
  #service?: Service;

  /** A `stateless` front may never see a client's next request, so it asks the user nothing. */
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

  server({ era, lasting }: Connection): McpServer {
    const product = new McpServer({ name: "toolkiln", version: manifest.version }, {
      instructions: this.#instructions,
    });
    // Over HTTP, the SDK checks Mcp-Param headers against the schema that this gives it.
    product.toolInputSchemaJson = (name) => this.#service?.inputSchemaOf(name);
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
    server.setRequestHandler("tools/list", () => serve((service) => service.listTools()));
    server.setRequestHandler(
      "tools/call",
      { params: AS_SENT },
      (params, request: ServerContext) =>
        serve((service) => service.callTool(params, request, peer)),
    );
    server.setRequestHandler("resources/list", () => serve(({ resources }) => resources.list()));
    server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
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
