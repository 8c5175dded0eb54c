import { subprogramUrl } from "../../../lib/product/installation.ts";
import { type Greeting, type Report, unpacked } from "../messages.ts";

/** The Worker in which tool code runs, and what it has reported. */
export class ToolThread {
  readonly #worker: Worker;
  readonly #reports: Report[] = [];
  #wake?: () => void;

  constructor(greeting: Greeting) {
    this.#worker = new Worker(subprogramUrl("javascript-worker"), {
      type: "module",
      deno: {
        permissions: greeting.closeRoutes ? greeting.permissions : withProxy(greeting.permissions),
      },
    });
    this.#worker.onmessage = ({ data }) => {
      this.#reports.push(unpacked(data));
      this.#wake?.();
    };
    this.#worker.postMessage(greeting);
  }

  post(line: string): void {
    this.#worker.postMessage(line);
  }

  async next(): Promise<Report> {
    if (this.#reports.length === 0) await new Promise<void>((resolve) => this.#wake = resolve);
    return this.#reports.shift()!;
  }

  end(): void {
    this.#worker.terminate();
  }
}

/** The sandbox names its proxy only once the process starts, and `node:http` dials it in person. */
function withProxy(permissions: Deno.PermissionOptions): Deno.PermissionOptions {
  const proxy = URL.parse(Deno.env.get("HTTPS_PROXY") ?? "");
  if (!proxy || typeof permissions !== "object" || !Array.isArray(permissions.net)) {
    return permissions;
  }
  return { ...permissions, net: [...permissions.net, proxy.host] };
}
