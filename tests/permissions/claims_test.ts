import assert from "node:assert/strict";
import { join, resolve, sep } from "node:path";
import * as fc from "fast-check";
import { findProject } from "../../lib/project/project.ts";
import { Failure } from "../../lib/errors/failure.ts";
import { covers, declaredClaims, parseClaim } from "../../lib/permissions/claims.ts";
import { AuditLog } from "../../lib/project/audit_log.ts";
import { ProtectedPaths } from "../../lib/permissions/protected.ts";
import { flagsFor, standingClaims } from "../../lib/permissions/standing.ts";
import { scratch } from "../support/scratch.ts";

function setUp(space, personal = false) {
  const project = findProject(
    personal ? { personal } : { projectDir: space.project },
    (name) => space.env[name],
  );
  const declare = (permissions) => {
    const guard = new ProtectedPaths(project, { watched: () => [], interpreters: [] });
    return declaredClaims(permissions, project, guard);
  };
  return { project, declare };
}

Deno.test("a scope that is or lies within a protected path is refused", () => {
  using space = scratch({ "dotfiles/bashrc": "", "out/x": "" });
  Deno.symlinkSync(join(space.project, "dotfiles/bashrc"), join(space.home, ".bashrc"));
  Deno.symlinkSync(join(space.project, ".git"), join(space.project, "link"));
  Deno.symlinkSync(join(space.project, ".vscode"), join(space.project, "dangling"));
  const { declare } = setUp(space);
  const unwritable = ["..", "/", "toolkiln.jsonc", ".git/hooks", "out/../.mcp.json"];
  unwritable.push(
    "~/.ssh/keys",
    "~/.config/git",
    "vendor/.git/config",
    "dotfiles/bashrc",
    "link/hooks",
  );
  for (const scope of [...unwritable, "dangling", Deno.execPath(), space.state]) {
    assert.throws(() => declare({ write: [scope] }), /which is protected/, scope);
  }
  for (const scope of [space.root, join(space.state, "projects"), "/"]) {
    assert.throws(() => declare({ read: [scope] }), /protected/, scope);
  }
  const allowed = { write: [".", ".git", ".github", "~"], read: [".", ".git", "~"] };
  assert.equal(declare(allowed).length, 7);
});

Deno.test("a scope that makes no sense says why", () => {
  using space = scratch();
  const { declare } = setUp(space);
  assert.throws(() => declare({ read: ["data/*.csv"] }), /is a pattern/);
  assert.throws(() => declare({ run: ["git\n- nothing else"] }), /control character/);
  assert.throws(() => declare({ env: ["KEY=value"] }), /not a variable's name/);
  assert.throws(() => declare({ env: ["TOOLKILN_TOKEN"] }), /No tool can be given/);
  const personal = setUp(space, true);
  assert.throws(() => personal.declare({ read: ["data"] }), /personal catalog/);
  assert.deepEqual(personal.declare({ read: ["~/data"] }), [
    { kind: "read", value: join(space.home, "data") },
  ]);
});

Deno.test("the flags that are advised read back as the claims that they cover", () => {
  using space = scratch();
  const { project, declare } = setUp(space);
  const claims = declare({ read: ["a,b", "c"], net: ["localhost:80"], unsandboxed: true });
  assert.deepEqual(flagsFor(claims, project), [
    "--allow-read=a,,b,c",
    "--allow-net=localhost:80",
    "--allow-unsandboxed",
  ]);
  const [prefix] = standingClaims({ env: ["AWS_*"] }, project);
  assert.ok(covers(prefix, { kind: "env", value: "AWS_KEY" }));
  assert.ok(!covers(prefix, { kind: "env", value: "GITHUB_TOKEN" }));
});

Deno.test("a path scope admits nothing outside it, and no text crashes a scope check", async () => {
  using space = scratch();
  const { project, declare } = setUp(space);
  const path = fc.array(fc.constantFrom("a", "ab", "a b", "..", ".", "..a"), { minLength: 1 })
    .map((parts) => `./${parts.join("/")}`);
  await fc.assert(
    fc.property(path, path, (granted, asked) => {
      const [outer, inner] = [granted, asked].map((scope) =>
        join(resolve(project.root, scope), sep)
      );
      const admitted = covers(
        parseClaim("read", granted, project),
        parseClaim("read", asked, project),
      );
      assert.equal(admitted, inner.startsWith(outer));
    }),
    { seed: 1, numRuns: 500 },
  );
  const kind = fc.constantFrom("read", "write", "net", "env", "run");
  await fc.assert(
    fc.property(kind, fc.string({ unit: "binary", size: "large" }), (kind, scope) => {
      try {
        assert.equal(declare({ [kind]: [scope] }).length, 1);
      } catch (error) {
        assert.ok(error instanceof Failure, error);
      }
    }),
    { seed: 2, numRuns: 300 },
  );
});

Deno.test("the log is bounded, and calls do not push changes out of it", () => {
  using space = scratch();
  const log = new AuditLog(space.state);
  log.change("approved", "first");
  for (let n = 0; n < 30_000; n++) {
    log.call("called", `tool${n}`, "ok, 1 ms");
    if (n % 100 === 0) log.flush();
  }
  const events = log.read();
  assert.deepEqual([events[0].tool, events.at(-1).tool], ["first", "tool29999"]);
  const sizes = [...Deno.readDirSync(space.state)].map(({ name }) =>
    Deno.statSync(join(space.state, name)).size
  );
  assert.ok(sizes.reduce((a, b) => a + b) < 1_100_000);
});
