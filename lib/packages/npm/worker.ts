import process from "node:process";
import { redact } from "../redact.ts";
import { explain } from "./explain.ts";
import type { NpmMessage, NpmRequest } from "./install.ts";
import { listCredentials, readUserSettings } from "./settings.ts";
import { installTree, isCertain } from "./tree.ts";

const thread = self as unknown as {
  onmessage(event: MessageEvent<NpmRequest>): void;
  postMessage(report: NpmMessage): void;
};

thread.onmessage = async ({ data: request }) => {
  let secrets: string[] = [];
  try {
    const settings = await readUserSettings(request);
    secrets = listCredentials(settings);
    reportDownloads();
    thread.postMessage(await installTree(request, settings));
  } catch (error) {
    const failure = redact(explain(error, request.pinned), secrets);
    thread.postMessage({ failure, certain: isCertain(error) });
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
