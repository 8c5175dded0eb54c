import { join } from "node:path";
import { ISOLATION_FLAGS } from "../../lib/product/installation.ts";
import { inCheckout } from "../../scripts/checkout.ts";

const BINARY = Deno.env.get("TOOLKILN_BINARY");
/** scripts/test.ts sets this to the folder in which it has bundled the checkout. */
const BUNDLE = Deno.env.get("TOOLKILN_TEST_BUNDLE");
const INHERITED = ["PATH", "XDG_CACHE_HOME", "TMPDIR", "TEMP", "SYSTEMROOT", "LOCALAPPDATA"];

let cache;
/** Deno looks for its cache under HOME, which tests replace. */
export function denoCache() {
  const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] });
  return cache ??= Deno.env.get("DENO_DIR") ??
    JSON.parse(new TextDecoder().decode(info.outputSync().stdout)).denoDir;
}

/**
 * Returns the command that starts toolkiln in a scratch space: the binary that TOOLKILN_BINARY
 * names, else this checkout. `env` is the whole environment.
 */
export function product(space, args = [], { env = {}, cwd = space.project } = {}) {
  const inherited = INHERITED.map((name) => [name, Deno.env.get(name)]).filter(([, set]) => set);
  const base = { ...Object.fromEntries(inherited), ...space.env };
  if (BINARY) return { command: BINARY, args, cwd, env: { ...base, ...env } };
  const [program, DENO_DIR] = BUNDLE
    ? [[...ISOLATION_FLAGS, join(BUNDLE, "bundle", "main", "main.js")], join(BUNDLE, "cache")]
    : [["--config", inCheckout("deno.json"), inCheckout("main.ts")], denoCache()];
  return {
    command: Deno.execPath(),
    args: ["run", "-A", "-q", ...program, ...args],
    cwd,
    env: { ...base, DENO_DIR, DENO_NO_UPDATE_CHECK: "1", ...env },
  };
}

/** Starts toolkiln with all three streams piped. */
export function spawn(space, args, options) {
  const { command, ...rest } = product(space, args, options);
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
  return new Deno.Command(command, { ...rest, ...pipes, clearEnv: true }).spawn();
}

/** Ends a child that hangs, so that its test fails and leaves nothing running. */
export function orKill(child, work) {
  const timer = setTimeout(() => child.kill("SIGKILL"), 120_000);
  return work.finally(() => clearTimeout(timer));
}

/** Runs one command to its end. */
export async function run(space, args, { stdin = "", ...options } = {}) {
  const child = spawn(space, args, options);
  // A command may end without reading its input.
  const fed = new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  const [stdout, stderr, { code }] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.status,
    fed,
  ]);
  return { code, stdout, stderr };
}

/** Starts an HTTP server on a free loopback port, and waits until it listens. */
export async function listen(space, { flags = [], address = "127.0.0.1:0", env, cwd } = {}) {
  const token = "a-token-for-tests-only";
  env = Object.entries({ TOOLKILN_TOKEN: token, ...env }).filter(([, value]) => value);
  const child = spawn(space, ["--http", address, ...flags], { env: Object.fromEntries(env), cwd });
  const server = { token, child, stderr: "" };
  const announced = Promise.withResolvers();
  const drained = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      const url = /http:\/\/\S+\/mcp\b/.exec(server.stderr += text);
      if (url) announced.resolve(url[0]);
    }
    announced.reject(new Error(`The server ended before it listened: ${server.stderr}`));
  })();
  await Promise.all([child.stdin.close(), child.stdout.cancel()]);
  server.url = await announced.promise;
  let stopped;
  server.stop = () =>
    stopped ??= (async () => {
      child.kill("SIGTERM");
      await orKill(child, drained);
      return child.status;
    })();
  server[Symbol.asyncDispose] = server.stop;
  return server;
}
