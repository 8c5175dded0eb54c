import assert from "node:assert/strict";
import { portableBackend } from "../../lib/sandbox/portable/backend.ts";
import { isRunning } from "../support/processes.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";
import { until } from "../support/until.ts";
import { bash, exists, finish, LINUX, start } from "./start.ts";

const ignore = Deno.build.os === "windows";
const WAYS = {
  confined: {},
  unsandboxed: { unsandboxed: true },
  portable: { backend: portableBackend("None is wanted."), confined: false },
};
const pidsIn = async (started, count) =>
  (await until(() => started.stdout.split("\n").length > count && started.stdout)).trim().split(
    "\n",
  ).map(Number);

for (const [name, way] of Object.entries(WAYS)) {
  const test = (title, body) => Deno.test(`${name}: ${title}`, { ignore }, body);
  // Only the Linux backend can find an orphan that has left the group.
  const detach = LINUX && name !== "portable" ? "setsid" : "";

  test("output, the channel and the exit status arrive whole", async () => {
    await using started = await start(
      bash("cat; echo out; echo err >/dev/stderr || echo err >&2; head -c 3000000 <&3 >&3; exit 7"),
      way,
    );
    for (const letter of "abc") started.tree.send(new TextEncoder().encode(letter.repeat(1e6)));
    assert.deepEqual(await started.tree.ended, { code: 7 });
    assert.ok(started.channel === [..."abc"].map((letter) => letter.repeat(1e6)).join(""));
    assert.equal(started.stdout, "out\n");
    assert.match(started.stderr, /(^|\n)err\n$/);
    assert.ok(!exists(started.scratch));
    started.tree.send(new Uint8Array(1));
  });

  test("merged output keeps its order, and a signal is named", async () => {
    const { stdout, exit } = await finish(bash("echo 1; echo 2 >&2; echo 3; kill -TERM $$"), {
      ...way,
      mergeOutput: true,
    });
    assert.deepEqual([stdout, exit], ["1\n2\n3\n", { signal: "SIGTERM" }]);
  });

  test("a child that holds the output open ends with the first process", async () => {
    const { stdout } = await finish(bash(`${detach} sleep 60 & echo $!`), way);
    await until(() => !isRunning(Number(stdout)));
  });

  test("a sweep spares two processes, and a kill none", async () => {
    const script =
      `sleep 60 & echo $!; sleep 60 & echo $!; (${detach} sleep 60 & echo $!); read <&3`;
    await using started = await start(bash(script), way);
    await using beside = await start(bash("read <&3"), way);
    const [keep, ...strays] = await pidsIn(started, 3);
    await started.tree.sweep(keep);
    assert.deepEqual([started.tree.pid, keep, ...strays].map(isRunning), [
      true,
      true,
      false,
      false,
    ]);
    started.tree.kill();
    assert.deepEqual(await started.tree.ended, { signal: "SIGKILL" });
    await until(() => !isRunning(keep));
    assert.ok(isRunning(beside.tree.pid));
  });

  test("too many processes end the tree", async () => {
    const spawning = (count, then) =>
      bash(`for ((n = 0; n < ${count}; n++)); do sleep 60 & done; ${then}`);
    assert.equal(
      (await finish(spawning(12, "wait"), { ...way, processes: 8 })).exit.limit,
      "processes",
    );
    assert.deepEqual((await finish(spawning(4, "sleep 0.3"), { ...way, processes: 8 })).exit, {
      code: 0,
    });
  });
}

const python = (code) => ["/usr/bin/python3", "-c", `import mmap, os, threading, time\n${code}`];
const withPython = { ignore: !LINUX || !exists("/usr/bin/python3") && !Deno.env.get("CI") };

Deno.test("the memory cap counts the whole tree, and each page once", withPython, async () => {
  const over = {
    "one process": "a = b'a' * 100_000_000",
    "several processes": "os.fork(); os.fork(); a = b'a' * 25_000_000",
    "a shared mapping": "a = mmap.mmap(-1, 10**8)\nfor _ in range(100): a.write(b'a' * 10**6)",
  };
  for (const [name, code] of Object.entries(over)) {
    const { exit } = await finish(python(`${code}\ntime.sleep(30)`), { memoryMb: 64 });
    assert.equal(exit.limit, "memory", name);
  }
  const within =
    "a = b'a' * 30_000_000; reserved = mmap.mmap(-1, 2**30); os.fork(); os.fork(); time.sleep(0.3)";
  assert.deepEqual((await finish(python(within), { memoryMb: 64 })).exit, { code: 0 });
});

Deno.test("a burst of forks is ended whole, also in groups of its own", withPython, async () => {
  for (const child of ["pass", "os.setsid()"]) {
    const burst =
      `for _ in range(8):\n  if not os.fork(): print(os.getpid(), flush=True); ${child}`;
    const { exit, stdout } = await finish(python(`${burst}\ntime.sleep(30)`), { memoryMb: 256 });
    assert.equal(exit.limit, "processes");
    await until(() =>
      !stdout.split("\n").filter(Boolean).some((pid) => exists(`/proc/${pid}/fd/0`))
    );
  }
});

Deno.test("the kernel refuses a huge reservation by itself", withPython, async () => {
  const code = `def refused(attempt):
    try: attempt()
    except OSError: return True
    return False
private = lambda size: lambda: mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | 0x4000)
sparse = lambda size: lambda: open("file", "w").truncate(size)
print([refused(way(size)) for way in (private, sparse) for size in (2**30, 2**36)])`;
  assert.equal((await finish(python(code))).stdout, "[False, True, False, True]\n");
  using space = scratch();
  const granted = await finish(python(code), { cwd: space.project, write: [space.project] });
  assert.equal(granted.stdout, "[False, True, False, False]\n");
});

Deno.test("too many threads end the tree", withPython, async () => {
  const code = `threading.stack_size(65536)
for _ in range(2100): threading.Thread(target=time.sleep, args=(30,)).start()`;
  assert.equal((await finish(python(code))).exit.limit, "processes");
});

Deno.test("a process that keeps moving to a new id is caught", withPython, async () => {
  const hopper = `
end = time.time() + 10
beat = os.open("beat", os.O_WRONLY | os.O_CREAT)
if os.fork(): os.read(3, 1)
for _ in range(3000):
    if os.fork() or time.time() > end: os._exit(0)
    os.setsid(); os.write(beat, b".")`;
  await using started = await start(python(hopper));
  const beats = () =>
    exists(`${started.scratch}/beat`) ? Deno.statSync(`${started.scratch}/beat`).size : 0;
  await until(() => beats() > 5);
  await started.tree.sweep(started.tree.pid);
  const after = beats();
  await new Promise((resolve) => setTimeout(resolve, 200));
  assert.equal(beats(), after);
});

Deno.test("ended trees leave no descriptors", { ignore: !LINUX }, async () => {
  const count = () => [...Deno.readDirSync("/proc/self/fd")].length;
  await finish(bash("true"));
  const before = count();
  for (let n = 0; n < 20; n++) await finish(bash("touch a; chmod 600 a"));
  // Other test files may run in this process meanwhile.
  await until(() => count() < before + 20);
});

for (const ending of ["is killed", "sees its input close"]) {
  Deno.test(`nothing is left when the server ${ending} during a busy loop`, {
    ignore: !LINUX || lacksLanguage("bash"),
  }, async () => {
    using space = scratch();
    await using kiln = await connect(space, { flags: ["--allow-write=out"] });
    const source = `setsid sleep 60 &
      mkdir "$TMPDIR/locked"; chmod 000 "$TMPDIR/locked"
      echo "$TMPDIR $$ $BASHPID $!" >out/part; mv out/part out/facts
      while ((SECONDS < 60)); do :; done`;
    await kiln.add({ name: "spin", language: "bash", source, permissions: { write: ["out"] } });
    const call = kiln.call("spin").catch(() => {});
    await until(() => exists(`${space.project}/out/facts`));
    const [folder, ...pids] = Deno.readTextFileSync(`${space.project}/out/facts`).trim().split(" ");
    assert.ok(pids.every(isRunning));
    if (ending === "is killed") Deno.kill(kiln.pid, "SIGKILL");
    else await kiln.close();
    await until(() => !pids.some(isRunning) && !exists(folder));
    await call;
  });
}
