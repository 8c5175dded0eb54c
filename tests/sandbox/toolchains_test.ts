import assert from "node:assert/strict";
import { managerVariables } from "../../lib/sandbox/toolchains/managers.ts";
import { scratch } from "../support/scratch.ts";
import { bash, finish, LINUX } from "./start.ts";

/** Writes these files, and returns those that a tool can read when it may run the first. */
async function readableWith(files) {
  using space = scratch();
  Deno.removeSync(`${space.project}/.git`, { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    Deno.chmodSync(space.write(path, text.replaceAll("ROOT", space.project)), 0o750);
  }
  const paths = Object.keys(files).map((path) => `${space.project}/${path}`);
  const script = `"$1" >&2; for path; do cat "$path" &>/dev/null && echo "$path"; done
    cd ${space.project}; ls lang/var .langenv app 2>/dev/null`;
  const run = [paths[0]];
  const { stdout, stderr } = await finish(bash(script, ...paths), {
    run,
    env: managerVariables(run),
  });
  return {
    said: stderr.trim(),
    readable: stdout.replaceAll(`${space.project}/`, "").trim().split("\n"),
  };
}

const canaries = (...paths) => Object.fromEntries(paths.map((path) => [path, "canary"]));

Deno.test("a program brings its installation's code, and nothing that a user keeps there", {
  ignore: !LINUX,
}, async () => {
  const code = {
    "wrappers/bin/lang": '#!/bin/sh\nexec ROOT/lang/bin/lang "$@"',
    "lang/bin/lang": '#!/bin/sh\nexec "${0%/bin/*}/pkg/tool/compile"',
    "lang/pkg/tool/compile": '#!/bin/sh\ncat "${0%/pkg/*}/src/std"',
    "lang/src/std": "standard library",
    "lang/VERSION": "1",
  };
  const kept = canaries("lang/credentials.toml", "lang/etc/rc", "lang/var/db", "lang/conf/users");
  assert.deepEqual(await readableWith({ ...code, ...kept }), {
    said: "standard library",
    readable: Object.keys(code),
  });
});

Deno.test("a program of somebody's checkout does not bring its sources", {
  ignore: !LINUX,
}, async () => {
  const kept = canaries("app/.git/config", "app/VERSION", "app/src/main", "app/pkg/a", "app/bin/b");
  const { readable } = await readableWith({ "app/bin/app": "#!/bin/sh", ...kept });
  assert.deepEqual(readable, ["app/bin/app"]);
  const nested = {
    "app/web/bin/web": "#!/bin/sh",
    ...canaries("app/.git/config", "app/web/bin/b"),
  };
  assert.deepEqual((await readableWith(nested)).readable, ["app/web/bin/web"]);
});

Deno.test("a version manager's shim starts the version that it chooses", {
  ignore: !LINUX,
}, async () => {
  const code = {
    ".langenv/shims/lang": "#!/bin/sh\nexec ROOT/.langenv/libexec/langenv",
    ".langenv/libexec/langenv":
      '#!/bin/sh\nexec "$LANGENV_HOME/versions/$(cat "$LANGENV_HOME/version")/bin/lang"',
    ".langenv/version": "2",
    ".langenv/versions/2/bin/lang": "#!/bin/sh\necho two",
  };
  const kept = canaries(".langenv/token", ".langenv/versions/2/data/db");
  assert.deepEqual(await readableWith({ ...code, ...kept }), {
    said: "two",
    readable: Object.keys(code),
  });
});
