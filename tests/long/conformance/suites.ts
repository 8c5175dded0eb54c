import { fileURLToPath } from "node:url";
import { skipsUnless } from "../../support/runtimes.ts";

const CONFIG = fileURLToPath(new URL("suites.json", import.meta.url));
const { imports } = JSON.parse(Deno.readTextFileSync(CONFIG));
const PROGRAMS = {
  conformance: ["--preload", import.meta.resolve("./slow_timers.ts"), imports.conformance],
  inspector: [`${imports.inspector}/mcp-inspector`],
};

/** Whether a test that needs the official suites must be skipped. In CI that is a failure. */
export function lacksSuites() {
  const args = ["install", "--quiet", "--frozen", "--cached-only", "--config", CONFIG];
  const { success } = new Deno.Command(Deno.execPath(), { args }).outputSync();
  return skipsUnless(success, `deno install --config ${CONFIG}`);
}

export async function runSuite(name, args, options) {
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "-q", "--cached-only", "--config", CONFIG, ...PROGRAMS[name], ...args],
    ...options,
  }).output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
