import * as fc from "fast-check";
import assert from "node:assert/strict";
import { describeFault } from "../../../lib/workers/outcome.ts";
import { bash } from "../../../runners/bash/runner.ts";
import { load } from "../../support/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { once, resultOf, test } from "./running.ts";

test("standard output is the result", async () => {
  assert.equal(await resultOf("echo ' M a.txt'; echo"), " M a.txt");
  assert.equal(await resultOf("echo 1.10"), "1.10");
  assert.equal(await resultOf(String.raw`printf 'a\377b'`), "a\ufffdb");
});

test("any text reaches its variable as typed", async () => {
  await using tool = await load("bash", `printf '<%s>' "$ARG_text"`);
  const unit = fc.constantFrom(..."'\"\\$`*!{} \t\n\r\x01\x7f\x1eaé漢😀");
  await fc.assert(
    fc.asyncProperty(fc.string({ unit }), async (text) => {
      // An old Bash is sent a long message in another form.
      const padding = text.length % 2 ? "x".repeat(3_000) : "";
      assert.equal(await tool.result({ text, padding }), `<${text}>`);
    }),
    { seed: 5, numRuns: 80 },
  );
});

test("scalars have variables, and none is exported", async () => {
  const source = `set -u
echo "$ARG_n $ARG_big $ARG_on <$ARG_none> $ARG_dry_run $ARG_a_b \${ARG_list-unset} \${#ARG_word}"
env | grep -e ^ARG -e __kiln || true`;
  const args = { n: 1.5, big: 2n ** 70n, on: true, none: null, list: [1], word: "été" };
  const odd = { "dry-run": "d", "a-b": "alike", a_b: "exact", "x[$(exit)]": 1 };
  assert.equal(
    await resultOf(source, { ...args, ...odd }),
    `1.5 ${2n ** 70n} true <> d exact unset 3`,
  );
});

test("an argument's variable in the wrong letter case is refused", async () => {
  const schema = { type: "object", properties: { name: { type: "string" } } };
  await assert.rejects(load("bash", 'echo "${ARG_NAME}"', { schema }), /Use \$ARG_name/);
  const own = 'ARG_NAME=${ARG_name}!; echo "$ARG_NAME"';
  assert.equal(await resultOf(own, { name: "a" }, { schema }), "a!");
});

test("a NUL is refused only where a variable would lose it", async () => {
  const args = { text: "a\0b" };
  assert.deepEqual(await resultOf(`printf %s "$ARGS"`, args), args);
  const { fault, logs } = await once(`echo ran >&2; echo "$ARG_text"`, args);
  assert.match(fault.message, /ARG_text.*NUL/);
  assert.equal(logs, "");
});

test("an argument of 8 MB, and 40,000 arguments, arrive", async () => {
  assert.equal(await resultOf(`echo \${#ARG_text}`, { text: "x".repeat(8_000_000) }), 8_000_000);
  const many = Object.fromEntries(Array.from({ length: 40_000 }, (_, n) => [`k${n}`, n]));
  assert.equal(await resultOf(`echo $ARG_k39999`, many), 39_999);
});

test("the entry point runs once, however the file ends", async () => {
  const endings = [
    "",
    "main",
    'main "$@"; exit $?',
    'main "$@" | cat',
    'echo "$(main "$1")"',
    'if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi',
    '[[ "${BASH_SOURCE[0]}" != "$0" ]] && main "$@"',
    'run() { main "$@"; }; run "$@"',
    'run() { main "$@" | cat; }; run "$@"',
    'run() { out=$(main "$@"); echo "$out"; }; run "$@"',
    `trap 'main "$ARGS"' EXIT`,
    `eval 'main "$@"' & wait`,
    '{ sleep 0.05; main "$@"; } &',
    'run() { { sleep 0.05; main "$@"; } & }; run "$@"',
    'run() { sleep 0.05; main "$@"; }; run "$@" &',
    'export -f main; bash -c \'main "$1"\' _ "$1"',
    "# a last line with no end \\",
  ];
  for (const definition of ['main() { echo "$1"; }', 'function main() ( echo "$1" ) 2>&1']) {
    for (const ending of endings) {
      assert.deepEqual(await resultOf(`${definition}\n${ending}`, { n: 1 }), { n: 1 }, ending);
    }
  }
});

test("a script may exit, exec, set traps and use low descriptors", async () => {
  const sources = [
    "echo 1; exit 0; echo 2",
    "exec echo 1",
    "f() { echo 1; exit 0; echo 2; }; export -f f; bash -c f",
    "trap 'echo 1' EXIT",
    `eval "trap 'sleep 0.02; echo 1' EXIT"`,
    "exec 3>&1 4>&2 >/dev/null 2>&1; echo 1 >&3",
    "set -euo pipefail; IFS=,; progress 1; echo 1",
    "set +e; false; echo 1",
    "sleep 0.01 & wait; echo 1",
    "shopt -s extglob\ncase a in @(a|b)) echo 1 ;; esac",
  ];
  for (const source of sources) assert.equal(await resultOf(source), 1, source);
});

test("nothing that a call sets reaches the next", async () => {
  await using tool = await load(
    "bash",
    `echo "\${ARG_a-} \${left-} $PWD $(umask) $(shopt nullglob) $(type -t f) $(ulimit -n)"
left=1; f() { :; }; cd /; umask 077; shopt -s nullglob; ulimit -n 250`,
  );
  const first = await tool.result();
  await tool.result({ a: 1 });
  assert.equal((await tool.result()).replace(/\/\S+/, ""), first.replace(/\/\S+/, ""));
});

test("a failure has its status, stderr and the lines that led to it", async () => {
  const source = `source ./lib.sh

main() {
  check 1
}`;
  const files = { "bin/lib.sh": "check() {\n  echo bad input >&2\n  exit 4\n}" };
  const { fault } = await once(source, {}, { path: "bin/t.sh", files });
  assert.match(fault.message, /status 4\.$/);
  assert.deepEqual(fault.traceback.split("\n").slice(1), [
    "  bin/lib.sh, line 3: exit 4",
    "  bin/t.sh, line 4: check 1",
  ]);
  const { fault: missing, logs } = await once("true\nno_such_program\necho 1");
  assert.match(missing.message + logs, /status 127.*tool\.sh: line 2: no_such_program/);
  assert.deepEqual(missing.traceback.split("\n").slice(1), ["  tool.sh, line 2: no_such_program"]);
});

test("a failure has both streams, once each", async () => {
  const report = describeFault(
    await once("echo 1 failed; echo warning >&2; sh -c 'exit 1'", {}, {}),
  );
  const shown = report.replace(/Most recent.*\n.*/, "");
  assert.deepEqual(shown.match(/1 failed|warning/g), ["1 failed", "warning"]);
});

test("a signal to the whole process group ends only that call's script", async () => {
  await using tool = await load("bash", "trap 'echo $PPID; exit 0' TERM; sleep 9 & kill 0; wait");
  for (let n = 0; n < 3; n++) assert.ok(await tool.result() > 1);
});

test("a tool cannot change its own code, and leaves none behind", async () => {
  const files = {
    "lib.sh": "echo ${BASH_SOURCE[0]}; echo 'echo changed' >>${BASH_SOURCE[0]} || :",
  };
  let copy;
  {
    await using tool = await load("bash", "source ./lib.sh", { path: "t.sh", files });
    copy = await tool.result();
    assert.equal(Deno.readTextFileSync(copy), files["lib.sh"]);
  }
  assert.throws(() => Deno.statSync(copy), Deno.errors.NotFound);
  const outside = { path: "t.sh", files: { "../../canary.sh": "" } };
  await assert.rejects(once("echo 1", {}, outside), /outside the project/);
});

test("the line is right where Bash's trap has it wrong, or does not run", async () => {
  const sources = [
    "true\n{ true; } <absent || exit 1",
    "set -u\necho $absent",
    "main() {\n  false\n}",
    `true\ntrue${" ".repeat(500_000)}; false`,
  ];
  for (const source of sources) assert.match((await once(source)).fault.traceback, /line 2:/);
});

test("a worker that retires is replaced without a failed call", async () => {
  await using tool = await load("bash", "echo $PPID");
  const parents = new Set();
  for (let n = 0; n < 2_100; n++) parents.add(await tool.result());
  assert.ok(parents.size > 1);
});

test("sourced files are found by the usual idioms, and come from the capture", async () => {
  using space = scratch({ "my tools/lib/a.sh": "echo from disk" });
  const idioms = [
    'source "$(dirname "$0")/lib/a.sh"',
    '. "${BASH_SOURCE%/*}/lib/a.sh"',
    'DIR="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd)"\nL=$DIR/lib; . "$L/a.sh"',
    "source 'my tools/lib/a.sh'",
    "source ./lib/a.sh",
  ];
  const path = "my tools/t.sh";
  const files = {
    "my tools/lib/a.sh": 'declare -a kept=(7)\r\n. "${BASH_SOURCE%/*}/../b.sh"\r\nreturn\r\nexit 1',
    "my tools/b.sh": "main() { echo ${kept[0]}; }",
  };
  for (const source of idioms) {
    const found = await bash.localImports({ path, source, entryPath: path });
    assert.ok(found.includes("my tools/lib/a.sh"), source);
    assert.equal(await resultOf(source, {}, { path, files, cwd: space.project }), 7);
  }
  const source = '. .env; . "$HOME/a.sh"; . /etc/a.sh; . ../../a.sh; echo source a.sh';
  assert.deepEqual(await bash.localImports({ path, source, entryPath: path }), []);
});

test("keep_alive keeps state, but not the last call's arguments", async () => {
  await using tool = await load(
    "bash",
    `set -euo pipefail; IFS=,; n=$((\${n:-0} + 1)); echo "$n\${ARG_a-}"`,
    {
      keepAlive: true,
    },
  );
  assert.deepEqual([await tool.result({ a: "x" }), await tool.result()], ["1x", 2]);
  await using failing = await load("bash", `[[ $ARG_ok ]] && echo 1`, { keepAlive: true });
  assert.equal(await failing.result({ ok: 1 }), 1);
  assert.match((await failing.call()).fault.message, /status 1/);
});

test("a failed call can be handled, and bad JSON is named", async () => {
  const callTool = () => Promise.resolve({ fault: { type: "E", message: "no" } });
  assert.equal(await resultOf("call other || echo handled", {}, {}, { callTool }), "handled");
  assert.match((await once("call other '{a'", {}, {}, { callTool })).logs, /not JSON/);
});

test("image gives an image block", async () => {
  const gif = `GIF89a${"x".repeat(200)}`;
  const block = { type: "image", mimeType: "image/gif", data: btoa(gif) };
  for (const source of [`printf ${gif} >a; image a`, `printf ${gif} | image`]) {
    assert.deepEqual(await resultOf(source), { $content: [block] });
  }
  assert.match((await once("echo text | image")).logs, /MIME type/);
});

test("a refusal names the kind of access", async () => {
  using space = scratch({ "in/a.txt": "a", "in/prog": "#!/bin/sh\necho 1" });
  const cwd = space.project;
  Deno.chmodSync(`${cwd}/in/prog`, 0o755);
  const cases = [
    ["cd in; cat a.txt", "read", "in/a.txt"],
    ["ls in", "read", "in"],
    ["f=in/a.txt; wc -l <$f", "read", "in/a.txt"],
    ["grep a in/a.txt", "read", "in/a.txt"],
    ["echo 1 >in/b.txt", "write", "in/b.txt"],
    ["{ echo 1; } >in/c.txt || exit 1", "write", "in/c.txt"],
    ["touch in/d.txt", "write", "in/d.txt"],
    ["mkdir in/sub", "write", "in/sub"],
    ["echo 1 | tee in/e.txt", "write", "in/e.txt"],
    ["in/prog", "run", "in/prog"],
  ];
  for (const [source, permission, path] of cases) {
    const { fault } = await once(source, {}, { cwd });
    assert.deepEqual(fault?.refusal, { permission, value: `${cwd}/${path}` }, source);
    await resultOf(source, {}, {
      cwd,
      access: { [permission]: [permission === "run" ? `${cwd}/${path}` : `${cwd}/in`] },
    });
  }
});
