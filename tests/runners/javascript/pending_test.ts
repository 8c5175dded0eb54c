import assert from "node:assert/strict";

const url = (path) => JSON.stringify(import.meta.resolve(`../../../runners/javascript/${path}`));

// The counts come from Deno's unpublished API, so a new version of Deno may change them.
Deno.test("one pending operation is told from none and from two", async () => {
  const script = `import { core } from ${url("internals.ts")};
    import { nothingPending, onlyListening } from ${url("worker/pending.ts")};
    core.setLeakTracingEnabled(true);
    const seen = [0, 1, 2].map((count) => {
      if (count) Deno.listen({ hostname: "127.0.0.1", port: 0 }).accept();
      return [nothingPending(), onlyListening()];
    });
    console.log(JSON.stringify(seen));
    Deno.exit();`;
  const args = ["eval", "--no-config", script];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args }).output();
  const seen = JSON.parse(new TextDecoder().decode(stdout));
  assert.deepEqual(seen, [[true, false], [false, true], [false, false]]);
});
