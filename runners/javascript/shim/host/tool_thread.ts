import { subprogramUrl } from "../../../../lib/product/installation.ts";
import { parseReport, type Report, type WorkerSetup } from "../messages.ts";

/** The Worker in which tool code runs, and what it has reported. */
export class ToolThread {
  /** It has loaded an add-on, whose state stays in the process. */
  isNative = false;
  readonly #worker: Worker;
  readonly #reports: Report[] = [];
  #wake?: () => void;

  constructor(setup: WorkerSetup) {
    this.#worker = new Worker(subprogramUrl("javascript-worker"), {
      type: "module",
      deno: {
        permissions: setup.withoutKernel ? setup.permissions : withProxy(setup.permissions),
      },
    });
    this.#worker.onmessage = ({ data }) => {
      const report = parseReport(data);
      if (report.kind === "native") return void (this.isNative = true);
      this.#reports.push(report);
      this.#wake?.();
    };
    this.#worker.postMessage(setup);
  }

  post(line: string): void {
    this.#worker.postMessage(line);
  }

  async next(): Promise<Report> {
    if (this.#reports.length === 0) await new Promise<void>((resolve) => this.#wake = resolve);
    return this.#reports.shift()!;
  }

  terminate(): void {
    this.#worker.terminate();
  }
}

/**
 * Adds the sandbox's proxy to the hosts that the Worker may reach, because `node:http` connects to
 * it like any other host. Its address is known only once the process has started.
 */
function withProxy(permissions: Deno.PermissionOptions): Deno.PermissionOptions {
  const proxy = URL.parse(Deno.env.get("HTTPS_PROXY") ?? "");
  if (!proxy || typeof permissions !== "object" || !Array.isArray(permissions.net)) {
    return permissions;
  }
  return { ...permissions, net: [...permissions.net, proxy.host] };
}
