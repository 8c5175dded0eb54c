import assert from "node:assert/strict";
import { catalogOf, ECHO, tool } from "../support/entries.ts";
import { lacksClient } from "../support/python_link.ts";
import { scratch } from "../support/scratch.ts";
import { connect, SDK_CLIENTS } from "../support/server.ts";

const flags = ["--trust-catalog"];
const REPEAT = tool("repeat", "return args.text.repeat(args.times);");

Deno.test("a result is text and structured content, with its logs", async () => {
  using space = scratch(catalogOf([
    ECHO,
    tool("chatty", 'console.log("hello"); return [1];'),
    tool("failing", 'console.log("hello"); throw new RangeError("x".repeat(1e6));'),
  ]));
  await using kiln = await connect(space, { flags });
  const { content, structuredContent } = await kiln.call("chatty");
  assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  assert.deepEqual({ ...structuredContent, logs: structuredContent.logs.trim() }, {
    result: [1],
    logs: "hello",
  });
  const error = await kiln.error("failing");
  assert.match(error, /^RangeError: x+.*hello\s*$/s);
  assert.ok(error.length <= 80_000);

  assert.deepEqual(await kiln.call("echo", { id: 1915883588174806058n }), {
    content: [{ type: "text", text: '{"result":{"id":1915883588174806058}}' }],
  });
  const odd = JSON.parse('{"__proto__": {"constructor": 1}}');
  assert.equal(JSON.stringify(await kiln.result("echo", odd)), JSON.stringify(odd));
});

for (const client of [...SDK_CLIENTS, "python"]) {
  const ignore = lacksClient(client);
  Deno.test(
    `${client}: every result of a tool with an output schema arrives`,
    { ignore },
    async () => {
      const output_schema = { type: "array", items: { type: "integer" } };
      const body = "return Array(args.count).fill(args.big ? 2n ** 64n + 1n : 1);";
      using space = scratch(catalogOf([tool("numbers", body, { output_schema })]));
      await using kiln = await connect(space, { client, flags });
      assert.deepEqual((await kiln.tools()).at(-1).outputSchema.properties.result, output_schema);
      const structured = async (args) => (await kiln.call("numbers", args)).structuredContent;
      assert.deepEqual(await structured({ count: 2 }), { result: [1, 1] });
      assert.deepEqual(await structured({ count: 1, big: true }), {
        result_json: "[18446744073709551617]",
      });
      assert.equal((await structured({ count: 50_000 })).truncated, true);
    },
  );
}

for (const client of SDK_CLIENTS) {
  Deno.test(`${client}: an oversized result is kept whole behind links`, async () => {
    using space = scratch(catalogOf([REPEAT]));
    await using kiln = await connect(space, { client, flags });
    assert.equal((await kiln.result("repeat", { text: "x", times: 79_000 })).length, 79_000);
    for (const [text, times, parts] of [["漢😀", 100_000, 1], ['"é', 2_000_000, 2]]) {
      const reply = await kiln.call("repeat", { text, times });
      const [first, ...links] = reply.content;
      const { truncated, head, tail } = JSON.parse(first.text);
      assert.ok(truncated && new Blob([JSON.stringify(reply)]).size <= 8_000);
      assert.equal(links.length, parts);
      let whole = "";
      for (const { uri } of links) {
        whole += (await kiln.client.readResource({ uri })).contents[0].text;
      }
      assert.ok(JSON.parse(whole) === text.repeat(times));
      assert.ok(head && tail && whole.startsWith(head) && whole.endsWith(tail));
    }
  });

  Deno.test(`${client}: progress streams while a tool runs`, async () => {
    const step = (n) =>
      `context.progress(${n}, 2, "step"); await new Promise((go) => setTimeout(go, 300));`;
    using space = scratch(catalogOf([tool("steps", step(1) + step(2))]));
    await using kiln = await connect(space, { client, flags });
    const seen = [];
    await kiln.call("steps", {}, { onprogress: (progress) => seen.push(progress) });
    assert.deepEqual(seen[0], { progress: 1, total: 2, message: "step" });
  });
}

Deno.test("any part of a long result can be read, within what every client shows", async () => {
  const body = 'console.log("\\x01".repeat(args.logs ?? 0)); return args.text.repeat(args.times);';
  using space = scratch(catalogOf([tool("repeat", body)]));
  await using kiln = await connect(space, { flags });
  const read = async (id, offset = 0) => {
    const reply = await kiln.call("get_result", { id, offset });
    assert.ok(new Blob([reply.content[0].text]).size < 20_000);
    const { text, next_offset } = reply.structuredContent;
    return next_offset === undefined ? text : text + await read(id, next_offset);
  };
  assert.equal((await kiln.reply("repeat", { text: "x", times: 23_000 })).id, undefined);
  for (const [text, times] of [["x", 25_000], ['漢😀"\\é', 20_000]]) {
    const reply = await kiln.call("repeat", { text, times });
    const [, id] = /^\{"id":"(.+?)"/.exec(reply.content[0].text);
    const whole = JSON.stringify(text.repeat(times));
    assert.ok(await read(id) === whole);
    assert.ok(await read(id, 17_003) === [...whole].slice(17_003).join(""));
    assert.match(await kiln.error("get_result", { id, offset: 1e6 }), /past the end/);
  }

  const noisy = await kiln.call("repeat", { text: '"', times: 50_000, logs: 7_000 });
  assert.ok(new Blob([JSON.stringify(noisy)]).size <= 8_000);
  assert.equal(await read(noisy.structuredContent.logs_id), "\x01".repeat(7_000) + "\n");
  const { job } = await kiln.reply("call_tool", {
    name: "repeat",
    arguments: { text: "ab", times: 50_000 },
    background: true,
  });
  assert.equal(await read(job, 99_997), 'abab"');
  assert.match(await kiln.error("get_result", { id: "result-0123456789abcdef" }), /is gone/);
});

Deno.test("$content is sent as it is, once it is valid and within bounds", async () => {
  const body = "args.log && console.log(args.log); return { $content: args.blocks };";
  using space = scratch(catalogOf([tool("show", body)]));
  await using kiln = await connect(space, { flags });
  const blocks = [
    { type: "text", text: "A chart:" },
    { type: "image", data: btoa("x".repeat(500_000)), mimeType: "image/png" },
    { type: "resource", resource: { uri: "file:///a.txt", text: "a" } },
  ];
  assert.deepEqual(await kiln.call("show", { blocks }), { content: blocks });
  const { content } = await kiln.call("show", { blocks, log: "drawn" });
  assert.match(JSON.parse(content[3].text).logs, /drawn/);

  const broken = [blocks[0], { type: "image", data: "not base64!", mimeType: "image/png" }];
  assert.match(await kiln.error("show", { blocks: broken }), /\$content\[1\].*base64/);
  assert.match(await kiln.error("show", { blocks: "text" }), /not a list/);
  const wordy = [{ type: "text", text: "x".repeat(100_000) }];
  assert.equal((await kiln.reply("show", { blocks: wordy })).truncated, true);
});

Deno.test("with an output schema, the text of $content is also structured", async () => {
  const blocks = [{ type: "text", text: "drawn" }, {
    type: "image",
    data: "AA==",
    mimeType: "image/png",
  }];
  const fields = { output_schema: { type: "object" } };
  using space = scratch(catalogOf([tool("show", "return { $content: args.blocks };", fields)]));
  await using kiln = await connect(space, { client: "1.x", flags: ["--trust-catalog"] });
  await kiln.tools();
  assert.deepEqual(await kiln.call("show", { blocks }), {
    content: blocks,
    structuredContent: { content: [blocks[0], { type: "image", mimeType: "image/png" }] },
  });
});
