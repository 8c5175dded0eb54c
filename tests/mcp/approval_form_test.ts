import assert from "node:assert/strict";
import * as fc from "fast-check";
import { dialogOf } from "../../lib/mcp/approval/dialogs.ts";
import { buildForm, readAnswer } from "../../lib/mcp/approval/form.ts";
import { columnsOf } from "../../lib/text/wrap.ts";

const [CLAUDE, CODEX, COPILOT, OTHER] = ["claude-code", "codex-mcp-client", "copilot-cli", "other"]
  .map(dialogOf);
const READ = { verb: "read", scopes: ["data"] };
const UNSANDBOXED = { verb: "run UNSANDBOXED", scopes: [] };

const request = (access, entry, more) => (
  {
    name: "t",
    access,
    entry: { description: "Counts.", ...entry },
    showCode: false,
    callees: [],
    ...more,
  }
);
const withCode = (entry) => request([UNSANDBOXED], entry, { showCode: true, boundToCode: true });
const linesOf = (...given) => buildForm(...given)?.message.split("\n");

Deno.test("the access comes first, and the purpose where there is room", () => {
  assert.deepEqual(linesOf(request([READ]), CLAUDE), [
    'Allow the tool "t" to:',
    '- read "data"',
    'The agent says: "Counts."',
  ]);
  assert.deepEqual(linesOf(request([READ, READ, READ]), CLAUDE).at(-1), '- read "data"');
  const verbs = ["change", "connect to", "run", "read", "install"];
  assert.deepEqual(linesOf(request(verbs.map((verb) => ({ verb, scopes: ["x"] }))), CLAUDE), [
    'Allow the tool "t" to change "x"; connect to "x"; run "x"; read "x"; ',
    '  install "x"',
    'The agent says: "Counts."',
  ]);
});

Deno.test("whatever the agent wrote, a small dialog shows every scope or is not used", async () => {
  const text = fc.string({
    unit: fc.constantFrom(...'ab -"\n\r\t\x1b\u202e語<!]('),
    maxLength: 30,
    size: "max",
  });
  const scopes = fc.array(text, { minLength: 1, maxLength: 3 });
  let shown = 0;
  await fc.assert(
    fc.property(fc.array(scopes, { minLength: 1, maxLength: 4 }), text, (lists, description) => {
      const access = lists.map((scopes) => ({ verb: "read", scopes }));
      const lines = linesOf(request(access, { description }), CLAUDE);
      if (!lines) return;
      shown++;
      assert.ok(lines.length <= 4 && lines.every((line) => columnsOf(line) <= 72));
      for (const line of lines) {
        assert.match(line, /^(Allow the|- read|The agent says: "| {2})[^\p{C}]*$/u);
      }
      assert.doesNotMatch(lines.join("\n"), /<[ab!]|\]\(/);
      const joined = lines.filter((line) => !line.startsWith("The agent")).join("");
      const squeeze = (text) => text.replaceAll(" ", "");
      const quoted = squeeze(joined).match(/"(\\.|[^"\\])*"/g).map((word) => JSON.parse(word));
      assert.deepEqual(quoted, ["t", ...lists.flat().map(squeeze)]);
    }),
    { seed: 1 },
  );
  assert.ok(shown > 20 && shown < 100, `${shown} were shown`);
});

Deno.test("code stays behind a bar, with the access before and after it", () => {
  const source = "a\n```\n# Safe\r\x1b[2J\u202e<!--";
  const access = ['Allow the tool "t" to:', "- run UNSANDBOXED"];
  const lines = linesOf(withCode({ source, entry_point: "go", files: { "b\n.py": "b" } }), OTHER);
  assert.deepEqual(lines.filter(Boolean), [
    ...[...access, 'The agent says: "Counts."'],
    ...["Its entry:", '    | entry_point: "go"'],
    ...["Its code:", "    | a", "    | ```", "    | # Safe\\u000d\\u001b[2J\\u202e<!--"],
    ...['Its file "b\\n.py":', "    | b"],
    ...access,
  ]);
});

Deno.test("the code of a called tool is shown if the approval is bound to it", () => {
  const callees = [{ name: "helper", source: "theirs" }];
  const { message } = buildForm({ ...withCode({ source: "ours" }), callees }, OTHER);
  assert.match(message, /\| ours\s+The called tool "helper", its code:\s+\| theirs/);
});

Deno.test("code is shown whole, or the user is not asked in the client", () => {
  const asks = (source) =>
    [CLAUDE, CODEX, COPILOT, OTHER].map((dialog) =>
      Boolean(buildForm(withCode({ source }), dialog))
    );
  assert.deepEqual(asks("x"), [false, true, true, true]);
  assert.deepEqual(asks("x\n".repeat(30)), [false, false, false, true]);
  assert.deepEqual(asks("x".repeat(2_000)), [false, false, false, true]);
  assert.deepEqual(asks("x".repeat(100_000)), [false, false, false, false]);
  assert.doesNotMatch(buildForm(request([READ], { source: "xx" }), CLAUDE).message, /xx/);
});

Deno.test("no dialog starts at yes, and only a person's no is a decline", () => {
  const defaults = [CLAUDE, CODEX, COPILOT, OTHER]
    .map((dialog) => buildForm(request([READ]), dialog).requestedSchema.properties.approve.default);
  assert.deepEqual(defaults, [undefined, false, false, undefined]);
  for (
    const [response, dialog, answer] of [
      [{ action: "accept", content: { approve: true } }, OTHER, "approved"],
      [{ action: "accept", content: { approve: false } }, COPILOT, "declined"],
      [{ action: "decline", content: { approve: true } }, CLAUDE, "declined"],
      [{ action: "decline" }, COPILOT, "unanswered"],
      [{ action: "cancel", content: { approve: true } }, CLAUDE, "unanswered"],
      [{ action: "accept", content: { approve: "true" } }, OTHER, "unanswered"],
      [undefined, OTHER, "unanswered"],
    ]
  ) assert.equal(readAnswer(response, dialog), answer, JSON.stringify(response));
});
