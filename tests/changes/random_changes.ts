import assert from "node:assert/strict";
import * as fc from "fast-check";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";
import { until } from "../support/until.ts";
import { exists } from "../sandbox/start.ts";
import { treeOf } from "./tree.ts";

const SOURCE = `import ctypes, os, shutil, signal, time
kept = []
def write(path, text, mode="w"):
    with open(path, mode) as file: file.write(text)
def hold(path, text):
    kept.append(open(path, "a")); kept[-1].write(text); kept[-1].flush()
def replace(path, text):
    write(os.environ["TMPDIR"] + "/new", text); os.replace(os.environ["TMPDIR"] + "/new", path)
def by_scratch(a, b):
    os.rename(a, os.environ["TMPDIR"] + "/moved"); os.rename(os.environ["TMPDIR"] + "/moved", b)
OPERATIONS = {
    "write": lambda a, b, n: write(a, b * n),
    "append": lambda a, b, n: write(a, b, "a"),
    "hold": lambda a, b, n: hold(a, b),
    "replace": lambda a, b, n: replace(a, b),
    "truncate": lambda a, b, n: os.truncate(a, n),
    "chmod": lambda a, b, n: os.chmod(a, [0o700, 0o755, 0o555, 0o770][n]),
    "unlink": lambda a, b, n: os.unlink(a),
    "rmtree": lambda a, b, n: shutil.rmtree(a),
    "mkdir": lambda a, b, n: os.makedirs(a),
    "rename": lambda a, b, n: os.rename(a, b),
    "swap": lambda a, b, n: ctypes.CDLL(None).renameat2(-100, a.encode(), -100, b.encode(), 2),
    "by_scratch": lambda a, b, n: by_scratch(a, b),
    "link": lambda a, b, n: os.link(a, b),
    "symlink": lambda a, b, n: os.symlink(b[2:], a),
    "pause": lambda a, b, n: time.sleep(0.01 * n),
}
def main(operations: list, ending: str):
    for name, *arguments in operations:
        try: OPERATIONS[name](*arguments)
        except OSError: pass
    if ending == "kill": os.kill(os.getpid(), signal.SIGKILL)
    if ending == "kill the server": write("w/waiting", ""); time.sleep(60)
`;

const NAMES = [...SOURCE.matchAll(/^ {4}"(\w+)": lambda/gm)].map(([, name]) => name);
const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 })
  .map((names) => `w/${names.join("/")}`);
const operations = fc.array(fc.tuple(fc.constantFrom(...NAMES), path, path, fc.nat(3)), {
  minLength: 1,
  maxLength: 25,
  size: "max",
});

/** Makes random changes in several calls, some of them killed, and undoes them one by one. */
export async function checkRandomChanges({ seed, runs, serverKills }) {
  using space = scratch();
  const root = `${space.project}/w`;
  const start = () => connect(space, { flags: ["--allow-write=."] });
  let server = await start();
  const endings = [["return", 100], ["kill", 20], ["kill the server", serverKills]];
  const ending = fc.oneof(
    ...endings.map(([name, weight]) => ({ arbitrary: fc.constant(name), weight })),
  );
  const calls = fc.array(fc.record({ operations, ending }), { minLength: 1, maxLength: 3 });

  async function change(call) {
    const reply = server.call("change", call);
    if (call.ending !== "kill the server") {
      return /"changes":\{"id":"(\w+)"/.exec((await reply).content[0].text)?.[1];
    }
    reply.catch(() => {});
    await until(() => exists(`${root}/waiting`));
    const [project] = Deno.readDirSync(`${space.state}/projects`);
    const [running] = Deno.readDirSync(`${space.state}/projects/${project.name}/changes/running`);
    Deno.kill(server.pid, "SIGKILL");
    await server.close();
    server = await start();
    return running.name;
  }

  async function check(sequence) {
    await new Deno.Command("sh", { args: ["-c", 'chmod -R u+w "$0"; rm -rf "$0"', root] }).output();
    for (const file of ["a/a", "a/b/a", "a/b/c", "b/a", "c"]) space.write(`w/${file}`, file);
    Deno.linkSync(`${root}/c`, `${root}/b/c`);
    Deno.symlinkSync("../a", `${root}/b/b`);
    const history = [];
    // The test cannot tell when a second killed call is waiting.
    const killed = sequence.findIndex(({ ending }) => ending === "kill the server");
    for (const call of killed < 0 ? sequence : sequence.slice(0, killed + 1)) {
      history.unshift({ before: treeOf(root), id: await change(call) });
    }
    for (const { before, id } of history) {
      const report = id && await server.reply("undo_changes", { id });
      assert.deepEqual(treeOf(root), before, JSON.stringify(report));
    }
  }

  try {
    await server.add({ name: "change", source: SOURCE, permissions: { write: ["."] } });
    await fc.assert(fc.asyncProperty(calls, check), {
      seed,
      numRuns: runs,
      endOnFailure: true,
    });
  } finally {
    await server.close();
    await new Deno.Command("chmod", { args: ["-R", "u+w", root] }).output();
  }
}
