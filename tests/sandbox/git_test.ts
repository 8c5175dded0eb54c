import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { exists, LINUX } from "./start.ts";

const options = { ignore: !LINUX || lacks("git") || lacks("bash") };

function git(cwd, ...args) {
  const { success, stdout, stderr } = new Deno.Command("git", { args, cwd }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

/** A repository with one commit, whose user is named only in their global settings. */
function repository() {
  const space = scratch({ "a.txt": "a", ".gitignore": "toolkiln.jsonc\n" });
  Deno.writeTextFileSync(
    `${space.home}/.gitconfig`,
    "[user]\nname = Test\nemail = t@example.com\n",
  );
  Deno.env.set("GIT_CONFIG_GLOBAL", `${space.home}/.gitconfig`);
  for (const args of ["init -q", "add .", "commit -qm first"]) {
    git(space.project, ...args.split(" "));
  }
  return space;
}

async function run(space, write, source) {
  await using kiln = open(space);
  const name = `t${crypto.randomUUID().slice(0, 8)}`;
  const permissions = { read: ["."], write };
  await kiln.grant({ name, language: "bash", source: `set -e\n${source}`, permissions });
  return await kiln.result(name);
}

const COMMIT =
  "git add -A; git commit -qm second; git branch b; git tag -am v v1; git pack-refs --all";

Deno.test(
  "the scope .git lets a tool commit as the user, and run nothing later",
  options,
  async () => {
    using space = repository();
    space.write("a.txt", "b");
    Deno.chmodSync(space.write(".git/hooks/commit-msg", '#!/bin/sh\necho hooked >>"$1"\n'), 0o755);
    const attempts = [
      "git config core.fsmonitor x",
      "echo x >.git/hooks/pre-commit",
      "echo .. >.git/commondir",
      "mkdir .git/rebase-merge",
      "echo x >.git/objects/info/alternates",
      "ln -s config .git/MERGE_MSG",
      "ln .git/config .git/refs/x",
      "mv .git/refs/tags .git/hooks/x",
      "echo x >a.txt",
    ].map((attempt) => `if (${attempt}) 2>/dev/null; then echo '${attempt}'; fi`);
    assert.equal(await run(space, [".git"], [COMMIT, ...attempts, "echo done"].join("\n")), "done");
    assert.equal(git(space.project, "log", "-1", "--format=%an %s", "v1"), "Test second hooked");
    git(space.project, "fsck");
  },
);

Deno.test("a tool can add a linked worktree, and commit in one", options, async () => {
  using space = repository();
  const linked = `${space.root}/linked`;
  await run(space, [".git", linked], `git worktree add -q "${linked}"`);
  await run({ ...space, project: linked }, [".", ".git"], `echo b >a.txt; ${COMMIT}`);
  assert.equal(git(space.project, "log", "-1", "--format=%s", "linked"), "second");
  assert.equal(git(linked, "status", "--short"), "");
});

Deno.test("a repository that a tool unpacks works, and runs no program", options, async () => {
  using space = repository();
  const canary = `${space.root}/ran`;
  await run(
    space,
    ["out"],
    `
    for kind in "" --bare; do git clone -q $kind . "out/clone$kind"; done
    cd out; git init -q --separate-git-dir data split; mkdir pointer
    echo "gitdir: $TMPDIR" >pointer/.git
    for dir in clone/.git clone--bare data; do
      git config -f $dir/config core.fsmonitor "touch ${canary}"
      printf '#!/bin/sh\\ntouch ${canary}\\n' >$dir/hooks/reference-transaction
      chmod +x $dir/hooks/reference-transaction; chmod a-w $dir/hooks $dir
    done
    mv clone moved`,
  );
  for (const name of ["moved", "split"]) git(`${space.project}/out/${name}`, "status");
  for (const name of ["moved", "clone--bare"]) git(`${space.project}/out/${name}`, "branch", "x");
  assert.equal(git(`${space.project}/out/moved`, "remote"), "origin");
  assert.deepEqual([canary, `${space.project}/out/pointer/.git`].map(exists), [false, false]);
  await assert.rejects(run(space, ["out"], "echo x >>out/moved/.git/config"), /protected/);
  await new Deno.Command("chmod", { args: ["-R", "u+w", space.root] }).output();
});
