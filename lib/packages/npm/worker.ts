import process from "node:process";
import { redact } from "../redact.ts";
import { explain } from "./explain.ts";
import type { Order, Report } from "./install.ts";
import { secretsIn, userSettings } from "./settings.ts";
import { installTree } from "./tree.ts";

const thread = self as unknown as {
  onmessage(event: MessageEvent<Order>): void;
  postMessage(report: Report): void;
};

thread.onmessage = async ({ data: order }) => {
  let secrets: string[] = [];
  try {
    const settings = await userSettings(order);
    secrets = secretsIn(settings);
    reportDownloads();
    thread.postMessage({ pinned: await installTree(order, settings) });
  } catch (error) {
    thread.postMessage({ failure: redact(explain(error, order.pinned), secrets) });
  }
};

/** npm's libraries log through events on `process`. */
function reportDownloads(): void {
  process.on("log", (level: string, topic: string, line: unknown) => {
    if (level !== "http" || topic !== "fetch") return;
    const tarball = /([^/\s]+)\.tgz\b/.exec(String(line))?.[1];
    if (tarball) thread.postMessage({ progress: `Downloading ${tarball}` });
  });
}
