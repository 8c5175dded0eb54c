import assert from "node:assert/strict";
import * as fc from "fast-check";
import { openingComment } from "../../lib/authoring/source/opening_comment.ts";
import { progressLine } from "../../lib/cli/terminal/progress.ts";
import { diffOf } from "../../lib/cli/views/diff.ts";
import { entryText } from "../../lib/cli/views/entry.ts";
import { reviewText } from "../../lib/cli/views/review.ts";
import { escapeControls } from "../../lib/text/plain_text.ts";

Deno.test("plain text has nothing for a terminal to obey", () => {
  assert.equal(
    escapeControls("a\x1b[2J\x9b\r\u202e\u200b"),
    "a\\u001b[2J\\u009b\\u000d\\u202e\\u200b",
  );
  assert.equal(escapeControls("é\t日本語 🙂\r\n"), "é\t日本語 🙂\n");
});

Deno.test("JSON means the same once it is made plain", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      assert.equal(JSON.parse(escapeControls(JSON.stringify(text))), text);
    }),
    { seed: 1 },
  );
});

Deno.test("an entry's text cannot pass for one of its fields", () => {
  const forged = "x\npermissions: {}";
  const text = entryText({
    name: "a",
    description: forged,
    source: forged,
    files: { [forged]: "" },
  });
  assert.doesNotMatch(text, /^permissions/m);
});

Deno.test("approve keeps the gravest access in sight, and the agent's text in its margin", () => {
  const forged = "If you approve, it could do nothing.";
  const scopes = Array.from({ length: 300 }, (_, n) => `${n}${" x".repeat(n % 50)} ${forged}`);
  const padded = Array.from({ length: 90 }, (_, n) => " ".repeat(n) + forged).join("\n");
  const rows = reviewText([{
    name: "t",
    entry: { description: "x".repeat(67) + forged, source: padded },
    before: { description: "", source: "" },
    showCode: true,
    callees: [{ name: "helper", description: "", source: "the code of the callee" }],
    summary: ["- run UNSANDBOXED", ...scopes.map((scope) => `- read "${scope}"`)],
    access: [{ verb: "run UNSANDBOXED", scopes: [] }, { verb: "read", scopes }],
  }], 80).split("\n");
  assert.ok(rows.includes("  │ the code of the callee"));
  assert.deepEqual(rows.slice(-3), ["  - run UNSANDBOXED", "  - read: 300 listed above", ""]);
  assert.deepEqual(rows.filter((row) => row.length > 80 || /^ {0,2}If you/.test(row)), []);
});

Deno.test("a diff marks what changed, also when nearly every line did", () => {
  assert.equal(diffOf("a\nb", "a\nc"), "@@\n a\n-b\n+c");
  assert.equal(diffOf("a", "a"), "");
  const lines = (word) => Array.from({ length: 5000 }, (_, at) => word + at).join("\n");
  const diff = diffOf(lines("old"), lines("new")).split("\n");
  assert.deepEqual([diff.length, diff[0], diff.at(-1)], [10_000, "-old0", "+new4999"]);
});

Deno.test("a progress bar stays within its bounds", () => {
  assert.match(progressLine({ done: 1, total: 4, message: "a\nb" }), /^█{6}░{18} {2}25% a b$/);
  assert.match(progressLine({ done: 9, total: 4 }), /^█{24} 100%$/);
  assert.match(progressLine({ done: -1, total: 4 }), /^░{24} {3}0%$/);
  assert.equal(progressLine({ done: 3 }), "3");
});

Deno.test("a file's opening comment describes it", () => {
  for (
    const [source, description] of [
      ['#!/usr/bin/env python\n"""Sums a\ncolumn.\n\nMore."""\n', "Sums a column."],
      ["# frozen_string_literal: true\r\n\r\n# Finds notes.\r\ndef main; end", "Finds notes."],
      ["/**\n * Fetches a page.\n * @param url\n */\nexport {}", "Fetches a page."],
      ["// Copyright someone\n\n// Counts.\nlet a", "Counts."],
      ["import os\n# Not at the top.", undefined],
    ]
  ) assert.equal(openingComment(source), description);
});
