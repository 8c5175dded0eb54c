import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { once, python, test } from "./python.ts";

test("a thread that sleeps before it writes is waited for", async () => {
  using space = scratch();
  const source = `import pathlib, threading, time
def later():
    time.sleep(2.2)
    pathlib.Path("log").write_text("late")
def main(args): threading.Thread(target=later).start()`;
  const { logs } = await once(source, { cwd: space.project, access: { write: [space.project] } });
  assert.equal(Deno.readTextFileSync(`${space.project}/log`), "late");
  assert.match(logs, /daemon=True/);
});

test("an idle thread that could change nothing is ended", async () => {
  const { result, logs } = await once(`import threading
def main(args):
    threading.Thread(target=threading.Event().wait).start()
    return 1`);
  assert.equal(result, 1);
  assert.match(logs, /was ended/);
}, Deno.build.os === "windows");

test("an entry point that a thread or an exit handler calls does its work once", async () => {
  const endings = [
    "threading.Thread(target=main).start()",
    "threading.Thread(target=lambda: (time.sleep(0.05), main())).start()",
    "atexit.register(main)",
    // This thread waits for the entry point, so it cannot be joined first.
    "threading.Thread(target=done.wait).start()\nif __name__ == '__main__': main()",
  ];
  const source = `import atexit, threading, time
done = threading.Event()
def main(n=0):
    time.sleep(0.02)
    print("ran", n)
    done.set()
    return n
`;
  for (const ending of endings) {
    const { result, logs } = await once(source + ending, { schema: null }, { n: 7 });
    assert.deepEqual([result, logs], [7, "ran 7\n"], ending);
  }
});

test("a file that a kept-alive tool leaves open is written out after each call", async () => {
  using space = scratch();
  const source = `import pathlib
log = pathlib.Path("log").open("w")
def main(args):
    open("closed", "w").close()
    log.write("x")`;
  const options = { keepAlive: true, cwd: space.project, access: { write: [space.project] } };
  await using tool = await python(source, options);
  for (const text of ["x", "xx"]) {
    await tool.result();
    assert.equal(Deno.readTextFileSync(`${space.project}/log`), text);
  }
});
