import assert from "node:assert/strict";
import { Failure } from "../../lib/errors/failure.ts";
import { scratch } from "../support/scratch.ts";
import { everyLanguage } from "./contract.ts";

everyLanguage("an async entry point is awaited", "awaits", async (load) => {
  await using tool = await load();
  assert.equal(await tool.result({ n: 7 }), 49);
});

everyLanguage("a file that can also run by itself runs once", "runsOnce", async (load) => {
  await using tool = await load();
  const { result, logs } = await tool.call();
  assert.deepEqual([result, logs.trim()], [1, "ran"]);
});

everyLanguage("a file saved with a byte-order mark and CRLF works", "runsOnce", async (load) => {
  await using tool = await load({ resave: (text) => `\ufeff${text.replaceAll("\n", "\r\n")}` });
  assert.equal(await tool.result(), 1);
});

everyLanguage("the entry point can have any name", "twoEntries", async (load) => {
  await using tool = await load({ entryPoint: "other" });
  assert.equal(await tool.result(), 2);
});

everyLanguage("a missing entry point is refused by name", "twoEntries", async (load) => {
  await assert.rejects(
    load({ entryPoint: "absent" }),
    (error) => error instanceof Failure && error.message.includes("absent"),
  );
});

everyLanguage("a syntax error is refused with its line", "badSyntax", async (load) => {
  await assert.rejects(
    load(),
    (error) => error instanceof Failure && /line 2\b[^]*\^/.test(error.message),
  );
});

everyLanguage("the working directory is the project", "readsNote", async (load) => {
  using space = scratch({ "my été, v2/note.txt": "hello" });
  const cwd = `${space.project}/my été, v2`;
  await using tool = await load({ cwd, access: { read: [`${cwd}/note.txt`] } });
  assert.equal(await tool.result(), "hello");
});

everyLanguage("a refused read names the permission", "readsNote", async (load) => {
  using space = scratch({ "note.txt": "hello" });
  await using tool = await load({ cwd: space.project });
  const { fault } = await tool.call();
  assert.deepEqual(fault.refusal, { permission: "read", value: `${space.project}/note.txt` });
});

everyLanguage("captured local imports work", "importsLocal", async (load) => {
  await using tool = await load();
  assert.equal(await tool.result({ n: 21 }), 42);
});

everyLanguage("stdin is at its end, also for two calls at once", "readsStdin", async (load) => {
  await using tool = await load();
  assert.deepEqual(await Promise.all([tool.result(), tool.result()]), [{ read: "" }, { read: "" }]);
});

everyLanguage("progress is heard in order", "reportsProgress", async (load) => {
  await using tool = await load();
  const heard = [];
  assert.equal(await tool.result({}, { onProgress: (step) => heard.push(step) }), 1);
  assert.deepEqual(heard, [
    { done: 1, total: undefined, message: undefined },
    { done: 2, total: 4, message: 'half "way"' },
  ]);
});

everyLanguage("a tool calls another, with every digit", "callsOther", async (load) => {
  await using tool = await load();
  const asked = [];
  const callTool = (name, args) => {
    asked.push([name, args]);
    return Promise.resolve({ json: '{"id":1915883588174806058,"text":"é\\n"}' });
  };
  const args = { n: 9007199254740993n };
  assert.deepEqual(await tool.result(args, { callTool }), {
    id: 1915883588174806058n,
    text: "é\n",
  });
  assert.deepEqual(asked, [["other", args]]);
});

everyLanguage("the failure of a called tool fails its caller", "callsOther", async (load) => {
  await using tool = await load();
  const fault = { type: "ValueError", message: "out of range" };
  const outcome = await tool.call({}, { callTool: () => Promise.resolve({ fault }) });
  assert.match(outcome.fault.message + outcome.logs, /out of range/);
});
