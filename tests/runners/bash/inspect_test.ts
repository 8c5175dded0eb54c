import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { resultOf, test } from "./running.ts";

test("inspection runs nothing, and says what is wrong", async () => {
  using space = scratch();
  const canary = `${space.root}/ran`;
  await using _tool = await load("bash", `set +n\ntouch ${canary}\nx=$(touch ${canary})`);
  assert.throws(() => Deno.statSync(canary));
  await assert.rejects(load("bash", "echo 1\nif true; then\n"), /line 2\b[^]*end of file/);
  await assert.rejects(load("bash", "echo 1\n[[ a b ]]\n"), /line 2\b/);
  await assert.rejects(load("bash", "main() {\ncat <<END\nx\n}"), /Syntax error/);
  await assert.rejects(load("bash", "set -e\nmian() { :; }"), /no function "main".*mian/);
});

test("a Markdown fence is refused by name, except as text", async () => {
  const block = "```bash\necho 1\n```";
  await assert.rejects(load("bash", `The script\n${block}\n`), /line 2\b.*Markdown fence/);
  assert.equal(await resultOf(`cat <<'END'\n${block}\nEND`), block);
});

test("a schema is inferred only for a script that uses no argument", async () => {
  const none = `f() { echo "$1"; }\nmain() { f x | awk '{print $1}'; }\nmain "$@"`;
  await using tool = await load("bash", none, { schema: null });
  assert.deepEqual(tool.inspection.schema.properties, {});
  for (
    const source of [
      'main() { jq . <<<"${1}"; }',
      "echo $ARGS",
    ]
  ) {
    await assert.rejects(load("bash", source, { schema: null }), /input_schema/, source);
  }
  for (const source of ['echo "$1"', "for a; do :; done", "cat <<E\n$1\nE"]) {
    await using command = await load("bash", source, { schema: null });
    assert.equal(command.inspection.callStyle, "command", source);
  }
  await assert.rejects(load("bash", "echo $ARG_city", { schema: null }), /input_schema.*"city"/);
});

test("a long script is checked like a short one, and not run", async () => {
  const padding = `# ${"x".repeat(97)}\n`.repeat(2_000);
  await assert.rejects(load("bash", `exit 0\n${padding}echo 1 | | cat\n`), /line 2002\b/);
});
