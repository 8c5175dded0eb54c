import assert from "node:assert/strict";
import { join } from "node:path";
import { Failure } from "../../lib/errors/failure.ts";
import { writeAtomic } from "../../lib/files/atomic_write.ts";
import { makePrivateFolder } from "../../lib/state/folder.ts";
import { withLock } from "../../lib/files/lock.ts";
import { isWithin, realPathOf } from "../../lib/files/real_path.ts";
import { ABSENT, fingerprintOf, fingerprintOfOptional } from "../../lib/files/fingerprint.ts";
import { watchFiles } from "../../lib/files/watch.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const modeOf = (path) => Deno.statSync(path).mode & 0o777;

Deno.test("writes keep the mode, clear a dead writer's draft, and never mix", async () => {
  using space = scratch();
  const path = join(space.home, "a");
  await writeAtomic(path, "one");
  assert.equal(modeOf(path), 0o600);
  Deno.chmodSync(path, 0o664);
  Deno.writeTextFileSync(join(space.home, ".a.tmp"), "half");
  await Promise.all([..."abcd"].map((letter) => writeAtomic(path, letter.repeat(9999))));
  assert.match(Deno.readTextFileSync(path), /^(.)\1{9998}$/);
  assert.equal(modeOf(path), 0o664);
  assert.deepEqual([...Deno.readDirSync(space.home)].map(({ name }) => name), ["a"]);
});

Deno.test("a symlink in the draft's place is not written through", async () => {
  using space = scratch({ canary: "safe" });
  Deno.symlinkSync("canary", join(space.project, ".a.tmp"));
  await writeAtomic(join(space.project, "a"), "new");
  assert.equal(Deno.readTextFileSync(join(space.project, "canary")), "safe");
  assert.equal(Deno.readTextFileSync(join(space.project, "a")), "new");
});

Deno.test("a lock takes callers in order, also after one fails", async () => {
  using space = scratch();
  const order = [];
  await Promise.allSettled([3, 2, 1].map((n) =>
    withLock(join(space.state, "lock"), async () => {
      await new Promise((resolve) => setTimeout(resolve, n * 5));
      order.push(n);
      throw new Failure("no");
    })
  ));
  assert.deepEqual(order, [3, 2, 1]);
});

Deno.test("a stamp differs after each write, however quick, and then settles", async () => {
  using space = scratch();
  const path = join(space.project, "a");
  assert.equal(fingerprintOf(path), fingerprintOf(path));
  for (let n = 0; n < 200; n++) {
    const before = fingerprintOf(path);
    space.write("a", String(n % 10));
    assert.notEqual(fingerprintOf(path), before);
  }
  await until(() => fingerprintOf(path) === fingerprintOf(path));
});

Deno.test("a watch outlives missing folders, replacement and removal", async () => {
  using space = scratch();
  const path = join(space.project, "a/b/c");
  let seen;
  const stop = watchFiles([path], () => {
    seen = fingerprintOf(path) === "absent" ? "gone" : Deno.readTextFileSync(path);
  });
  try {
    for (const text of ["1", "2", "gone", "3", "4"]) {
      if (text === "gone") Deno.removeSync(join(space.project, "a"), { recursive: true });
      else await writeAtomic(path, text);
      await until(() => seen === text, text);
    }
  } finally {
    stop();
  }
});

Deno.test("real paths follow dangling links, and loops are refused", () => {
  using space = scratch();
  const at = (path) => join(space.project, path);
  Deno.symlinkSync("../home/later", at("link"));
  Deno.symlinkSync("loop", at("loop"));
  assert.equal(realPathOf(at("link/x")), join(space.home, "later/x"));
  assert.throws(() => realPathOf(at("loop")), /loop of symbolic links/);
  assert.deepEqual(["/a", "/a/..b", "/ab", "/"].map((path) => isWithin("/a", path)), [
    true,
    true,
    false,
    false,
  ]);
});

Deno.test("a private folder is closed to others, and a shared one is refused", () => {
  using space = scratch();
  makePrivateFolder(space.home);
  assert.equal(modeOf(space.home), 0o700);
  Deno.chmodSync(space.home, 0o1777);
  assert.throws(() => makePrivateFolder(space.home), /shared between users/);
});

Deno.test("an optional file is noticed when it appears, however deep in absent folders", async () => {
  using space = scratch();
  const path = join(space.project, "a/b/c.json");
  // A folder that changed within this clock tick has no stable fingerprint yet.
  await until(() => fingerprintOf(space.project) === fingerprintOf(space.project));
  assert.deepEqual([fingerprintOfOptional(path), fingerprintOfOptional(path)], [ABSENT, ABSENT]);
  space.write("a/b/c.json", "{}");
  assert.notEqual(fingerprintOfOptional(path), ABSENT);
  Deno.removeSync(path);
  assert.equal(fingerprintOfOptional(path), ABSENT);
});
