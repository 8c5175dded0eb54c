import assert from "node:assert/strict";
import { SuspendedCalls } from "../../lib/mcp/approval/suspended_calls.ts";
import { YES } from "../support/server.ts";
import { until } from "../support/until.ts";

const PARAMS = { name: "t" };
const APPROVAL = { name: "t", access: [], entry: { description: "" }, showCode: false };

function request({ requestState } = {}, signal = new AbortController().signal) {
  return {
    mcpReq: { signal, requestState: () => requestState, inputResponses: { approval: YES } },
  };
}

const asking = (answers, times = 1) => ({
  dialog: {},
  async work({ ask, signal }) {
    for (let n = 0; n < times; n++) answers.push(signal.aborted || await ask(APPROVAL));
    return { content: [] };
  },
});

Deno.test("one operation asks twice, and outlives the requests that carried it", async () => {
  const calls = new SuspendedCalls();
  const answers = [];
  const answered = new AbortController();
  const first = await calls.run(PARAMS, request({}, answered.signal), asking(answers, 2));
  answered.abort();
  const second = await calls.run(PARAMS, request(first), { work: assert.fail });
  assert.deepEqual(await calls.run(PARAMS, request(second), { work: assert.fail }), {
    content: [],
  });
  assert.deepEqual(answers, ["approved", "approved"]);
});

Deno.test("an expired question goes unanswered, and so does every later one", async () => {
  const calls = new SuspendedCalls(1);
  const answers = [];
  const asked = await calls.run(PARAMS, request(), asking(answers, 2));
  await until(() => answers.length === 2);
  assert.ok((await calls.run(PARAMS, request(asked), { work: assert.fail })).isError);
  assert.deepEqual(answers, ["unanswered", "unanswered"]);
});

Deno.test("unanswered questions do not pile up, nor outlast the server", async () => {
  const calls = new SuspendedCalls();
  const answers = [];
  for (let n = 0; n < 105; n++) await calls.run(PARAMS, request(), asking(answers));
  await until(() => answers.length === 5);
  calls.close();
  await until(() => answers.length === 105);
  assert.ok(!answers.includes("approved"));
});

Deno.test("cancelling the repeated request cancels the operation", async () => {
  const calls = new SuspendedCalls();
  const cancel = new AbortController();
  const asked = await calls.run(PARAMS, request(), {
    dialog: {},
    async work({ ask, signal }) {
      await ask(APPROVAL);
      setTimeout(() => cancel.abort());
      await until(() => signal.aborted);
      return { content: [] };
    },
  });
  assert.deepEqual(await calls.run(PARAMS, request(asked, cancel.signal), {}), { content: [] });
});
