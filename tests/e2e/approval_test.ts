import assert from "node:assert/strict";
import { catalogOf, READER, tool } from "../support/entries.ts";
import { lacksClient } from "../support/python_link.ts";
import { scratch } from "../support/scratch.ts";
import { connect, lineClient, NO, SDK_CLIENTS, YES } from "../support/server.ts";

const FILES = { "data/note.txt": "granted" };

for (const client of [...SDK_CLIENTS, "python", "python-legacy"]) {
  const ignore = lacksClient(client);
  Deno.test(`${client}: a yes to the prompt approves the tool`, { ignore }, async () => {
    using space = scratch(FILES);
    await using kiln = await connect(space, { client, answer: YES });
    const added = await kiln.add({ ...READER, examples: [{ arguments: {}, result: "granted" }] });
    assert.partialDeepStrictEqual(added, { state: "ready", examples: [{ passed: true }] });
    assert.equal(await kiln.result("reader"), "granted");
    assert.equal(kiln.prompts.length, 1);
    const [{ message, requestedSchema }] = kiln.prompts;
    assert.match(message, /reader.*read.*data/is);
    assert.deepEqual(requestedSchema.required, ["approve"]);
    assert.ok(!("default" in requestedSchema.properties.approve));
  });
}

for (const client of SDK_CLIENTS) {
  Deno.test(`${client}: with no clear answer it stays pending, and a call asks again`, async () => {
    using space = scratch(FILES);
    const unsure = [
      { action: "cancel" },
      { action: "accept", content: {} },
      { action: "accept", content: { approve: "true" } },
    ];
    const answers = [{ action: "cancel" }, ...unsure, YES];
    await using kiln = await connect(space, { client, answer: () => answers.shift() });
    assert.equal((await kiln.add(READER)).state, "pending");
    for (const _ of unsure) assert.match(await kiln.error("reader"), /approve reader/);
    assert.equal(await kiln.result("call_tool", { name: "reader" }), "granted");
    assert.equal(answers.length, 0);
  });

  Deno.test(`${client}: after a no, the agent is told and the user is not asked again`, async () => {
    using space = scratch(FILES);
    await using kiln = await connect(space, { client, answer: NO });
    assert.match((await kiln.add(READER)).approval, /declined/);
    assert.match(await kiln.error("reader"), /declined/);
    assert.equal(kiln.prompts.length, 1);
  });

  Deno.test(`${client}: with no elicitation, the reply gives the command`, async () => {
    using space = scratch(FILES);
    await using kiln = await connect(space, { client });
    assert.match((await kiln.add(READER)).approval, /approve reader/);
    assert.match(await kiln.error("reader"), /approve reader.*--allow-read/s);
  });
}

Deno.test("a client whose prompt fails is given the command", async () => {
  using space = scratch(FILES);
  const answer = () => Promise.reject(new Error("No dialog here"));
  await using kiln = await connect(space, { client: "1.x", answer });
  assert.match((await kiln.add(READER)).approval, /approve reader/);
});

Deno.test("an entry from elsewhere is shown to the user before it runs", async () => {
  using space = scratch(catalogOf([tool("cloned", "return 6 * 7;")]));
  await using kiln = await connect(space, { answer: YES });
  assert.equal(await kiln.result("cloned"), 42);
  assert.match(kiln.prompts[0].message, /return 6 \* 7/);
});

for (const era of ["2025-11-25", "2026-07-28"]) {
  Deno.test(`${era}: Claude Code is asked only what its dialog can show`, async () => {
    using space = scratch(FILES);
    await using client = lineClient(space);
    const [clientInfo, capabilities] = [{ name: "claude-code", version: "2" }, { elicitation: {} }];
    const forms = [];
    let _meta;
    if (era === "2026-07-28") {
      _meta = {
        "io.modelcontextprotocol/protocolVersion": era,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
        "io.modelcontextprotocol/clientInfo": clientInfo,
      };
    } else await client.result("initialize", { protocolVersion: era, capabilities, clientInfo });
    client.onMessage = async ({ id, method, params }) => {
      if (method !== "elicitation/create") return;
      forms.push(params);
      await client.send({ id, result: YES });
    };
    const add = (entry) =>
      client.result("tools/call", { name: "add_tool", arguments: entry, _meta });

    const free = await add(tool("free", "return 1;", { permissions: { unsandboxed: true } }));
    assert.match(free.structuredContent.approval, /approve free/);
    const reply = await add({ ...READER, permissions: { read: ["data"], net: ["localhost:9"] } });
    if (reply.inputRequests) forms.push(reply.inputRequests.approval.params);
    assert.deepEqual(forms.map(({ message }) => message.split("\n")), [[
      'Allow the tool "reader" to:',
      '- connect to "localhost:9"',
      '- read "data"',
      'The agent says: "The reader tool."',
    ]]);
  });
}

Deno.test("no forged, replayed, moved or unasked answer approves anything", async () => {
  using space = scratch(FILES);
  await using client = lineClient(space);
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const call = (name, args, more) =>
    client.result("tools/call", { name, arguments: args, _meta, ...more });
  const yes = ({ requestState }) => ({ requestState, inputResponses: { approval: YES } });
  const states = async () =>
    (await call("list_tools", {})).structuredContent.tools.map(({ state }) => state);

  for (const entry of [READER, { ...READER, name: "second" }]) {
    const { requestState } = await call("add_tool", entry);
    const unanswered = await call("add_tool", entry, { requestState });
    assert.equal(unanswered.structuredContent.state, "pending");
    assert.ok((await call("add_tool", entry, yes({ requestState }))).isError);
  }
  const asked = await call("reader", {}, yes({}));
  assert.equal(asked.resultType, "input_required");
  for (const requestState of ["", "v1.e30.AAAA", asked.requestState.replace("v1.e", "v1.f")]) {
    await assert.rejects(call("reader", {}, yes({ requestState })), { code: -32602 });
  }
  assert.ok((await call("second", {}, yes(asked))).isError);
  assert.ok((await call("reader", {}, yes(asked))).isError);
  assert.deepEqual(await states(), ["pending", "pending"]);

  // The tool is widened between the question and its answer.
  const narrow = await call("second", {});
  const wider = { name: "second", permissions: { read: ["data"], net: ["localhost:9"] } };
  const { requestState } = await call("edit_tool", wider);
  await call("edit_tool", wider, { requestState });
  assert.ok((await call("second", {}, yes(narrow))).isError);

  const honest = await call("reader", {}, yes(await call("reader", {})));
  assert.deepEqual(honest.structuredContent, { result: "granted" });
  assert.deepEqual(await states(), ["ready", "pending"]);
});
