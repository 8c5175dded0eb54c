import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { bash, exists, finish, LINUX } from "./start.ts";

const [{ checkKernel, PYTHON }, { landlockAbi }] = LINUX
  ? [await import("./kernel_check.ts"), await import("../../lib/sandbox/linux/launch/landlock.ts")]
  : [{}, {}];
const ignore = !LINUX || !exists(PYTHON) && !Deno.env.get("CI");
const needsRoot = { ignore: ignore || Deno.uid() !== 0 };

for (const abi of [1, 2, 3, 4, 5, 6]) {
  const options = { ignore: ignore || abi > landlockAbi() };
  Deno.test(`Landlock ${abi} and the filter hold together`, options, () => checkKernel(abi));
}

Deno.test("the same holds for an unprivileged user", needsRoot, async () => {
  const script = fileURLToPath(new URL("kernel_check.ts", import.meta.url));
  const args = ["run", "-A", "-q", script];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args,
    env: { TMPDIR: "/tmp" },
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});

Deno.test("root works in another user's project, and keeps no other power", needsRoot, async () => {
  using space = scratch({ "out/note": "canary", "outside": "canary" });
  const out = `${space.project}/out`;
  for (const path of [`${out}/note`, out, space.root]) {
    Deno.chmodSync(path, 0o700);
    Deno.chownSync(path, 12345, 12345);
  }
  const script =
    "cat note; touch new; cat ../outside; mknod device c 1 3; setpriv --reuid 1 echo became";
  const { stdout } = await finish(bash(script), { cwd: out, write: [out] });
  assert.equal(stdout, "canary");
  assert.deepEqual([exists(`${out}/new`), exists(`${out}/device`)], [true, false]);
});

Deno.test(
  "extended attributes show only on a file that the tool can open",
  { ignore },
  async () => {
    using space = scratch({ inside: "", outside: "" });
    const python = (code, options) =>
      finish([PYTHON, "-c", `import os\n${code}`], { cwd: space.project, ...options });
    await python('for name in "inside", "outside": os.setxattr(name, "user.a", name.encode())', {
      unsandboxed: true,
    });
    const { stdout, stderr } = await python(
      'print(os.getxattr(os.open("inside", 0), "user.a"), flush=True)\n' +
        'print(os.getxattr("outside", "user.a"))',
      { read: [`${space.project}/inside`] },
    );
    assert.equal(stdout, "b'inside'\n");
    assert.match(stderr, /not supported/);
  },
);

Deno.test("a scope that became a symlink is refused at the start", { ignore: !LINUX }, async () => {
  using space = scratch();
  Deno.symlinkSync(".git", `${space.project}/out`);
  await assert.rejects(
    finish(bash("true"), { write: [`${space.project}/out`] }),
    /became a symlink/,
  );
});

Deno.test("a program does not start if a step before it failed", { ignore: !LINUX }, async () => {
  using space = scratch();
  const started = finish(bash('touch "$1/ran"', space.project), {
    cwd: `${space.root}/absent`,
    unsandboxed: true,
  });
  await assert.rejects(started, /chdir .*absent: No such file/);
  assert.ok(!exists(`${space.project}/ran`));
  await assert.rejects(finish([`${space.root}/absent`]), /could not be started.*No such file/);
});

Deno.test("run starts the named program and what it needs, and no other", {
  ignore: !LINUX || lacks("git"),
}, async () => {
  using space = scratch({
    "script": "#!/usr/bin/env sh\necho script\n",
    "lure": "",
    "secret": "canary",
  });
  const [script, lure, secret] = ["script", "lure", "secret"].map((name) =>
    `${space.project}/${name}`
  );
  Deno.writeTextFileSync(lure, `#!${secret}\n`);
  for (const path of [script, lure, secret]) Deno.chmodSync(path, 0o755);
  const { stdout, stderr } = await finish(
    bash(
      '"$1"; git init -q . && echo .git/hooks/pre-push*; uname; echo "$(<"$2")"',
      script,
      secret,
    ),
    { standardPrograms: false, run: [script, lure, Deno.realPathSync("/usr/bin/git")] },
  );
  assert.equal(stdout.trim(), "script\n.git/hooks/pre-push.sample");
  assert.match(stderr, /uname: Permission denied/);
});

Deno.test("a project inside a system folder is left out of it", { ignore: !LINUX }, async () => {
  const { excludePaths } = await import("../../lib/sandbox/linux/launch/file_rules.ts");
  using space = scratch({ "zones/a": "", "web/other/a": "", "web/site/a": "" });
  Deno.symlinkSync("web", `${space.project}/link`);
  const granted = excludePaths([space.project, space.home], [`${space.project}/web/site`]);
  const inside = [".git", "web/other", "zones"].map((path) => `${space.project}/${path}`);
  assert.deepEqual(granted.sort(), [space.home, ...inside]);
});
