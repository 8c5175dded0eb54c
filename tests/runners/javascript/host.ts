import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { javascript } from "../../../runners/javascript/runner.ts";
import { scratch } from "../../support/scratch.ts";

/**
 * One host process with no kernel sandbox, so that every call lands on it and only the runner's
 * own guards apply. It may write to `in` in its project.
 */
export async function host(source, { files = {}, policy = {}, confinement = "runtime" } = {}) {
  const space = scratch({ "in/kept.txt": "inside", ...files });
  const inside = `${space.project}/in`;
  const start = await javascript.start(
    { source, files: {}, entryPoint: "main", dependencies: [], keepAlive: false },
    {
      policy: { read: [], write: [inside], run: [], net: [], memoryMb: 256, ...policy },
      confinement,
      scratch: inside,
    },
  );
  const child = spawn(start.command, start.args, {
    cwd: space.project,
    env: { ...start.env, HOME: space.home, TMPDIR: inside, NO_COLOR: "1" },
    stdio: ["ignore", "pipe", "inherit", "pipe"],
  });
  const closed = new Promise((resolve) => child.on("close", resolve));
  let logs = "";
  child.stdout.on("data", (chunk) => logs += chunk);
  const lines = createInterface({ input: child.stdio[3] })[Symbol.asyncIterator]();
  child.stdio[3].on("error", () => {}).write(start.greeting);

  /** `{result}`, `{error}` or `{exit}`. */
  async function call(args = {}) {
    await lines.next();
    child.stdio[3].write(`call # ${JSON.stringify(args)}\n`);
    const deadline = setTimeout(() => child.kill("SIGKILL"), 30_000);
    const { value = "exit - {}" } = await lines.next();
    clearTimeout(deadline);
    const [, kind, payload] = /^(\w+) \S+ (.*)/.exec(value);
    return { [kind]: JSON.parse(payload) };
  }

  async function dispose() {
    child.kill("SIGKILL");
    await closed;
    space[Symbol.dispose]();
  }

  return { space, pid: child.pid, call, logs: () => logs, [Symbol.asyncDispose]: dispose };
}
