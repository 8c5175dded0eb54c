import { product } from "../support/product.ts";
import { lacks } from "../support/runtimes.ts";
import { until } from "../support/until.ts";

const UNDER_PTY =
  "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export const lacksTerminal = () => Deno.build.os === "windows" || lacks("python3");

/**
 * Runs a command at a real terminal, and gives all that it showed. `type` is `[prompt, keys]`: the
 * keys are typed once the prompt has appeared.
 */
export async function atTerminal(space, args, { type, env } = {}) {
  const { command, args: words, ...rest } = product(space, args, {
    env: { TERM: "xterm", ...env },
  });
  const child = new Deno.Command("python3", {
    ...rest,
    args: ["-I", "-c", UNDER_PTY, command, ...words],
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    signal: AbortSignal.timeout(60_000),
  }).spawn();
  let screen = "";
  let ended = false;
  const drained = (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) screen += text;
    ended = true;
  })();
  const keyboard = child.stdin.getWriter();
  if (type) {
    await until(() => ended || screen.includes(type[0]), `the prompt ${type[0]}`);
    if (!ended) await keyboard.write(new TextEncoder().encode(type[1]));
  }
  await drained;
  await keyboard.close().catch(() => {});
  return { code: (await child.status).code, screen };
}
