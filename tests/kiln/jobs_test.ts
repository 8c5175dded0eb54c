import assert from "node:assert/strict";
import { LIMITS } from "../../lib/product/limits.ts";
import { open } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const SECRET = "sk-9fJ2kQ7xW1mZ4pL8vB3nR6tY";
/** Each prints much, then a secret, and then the first characters of it on an unfinished line. */
const CHATTY = {
  python: `import os, time
from toolkiln import progress
def main():
    key = os.environ["API_KEY"]
    print("noise\\n" * 20000 + "key " + key)
    print(key[:6], end="", flush=True)
    progress(1, 2, key)
    time.sleep(60)`,
  bash: `yes noise | head -20000; echo "key $API_KEY"; printf %s "\${API_KEY:0:6}"
echo warning >&2; progress 1 2 "$API_KEY"; sleep 60`,
  ruby: `def main
  key = ENV["API_KEY"]
  print "noise\\n" * 20000, "key #{key}\\n", key[0, 6]
  progress(1, 2, key)
  sleep 60
end`,
};

for (const [language, source] of Object.entries(CHATTY)) {
  const ignore = lacksLanguage(language);
  Deno.test(
    `${language}: a job's progress and logs are masked and bounded`,
    { ignore },
    async () => {
      using space = scratch();
      await using kiln = open(space);
      await kiln.secrets.set("API_KEY", SECRET);
      await kiln.grant({ name: "chatty", language, source, permissions: { env: ["API_KEY"] } });
      const id = await kiln.startJob("chatty", {});
      const jobs = await kiln.jobs();
      await until(() => jobs.find(id).progress && jobs.find(id).logs.includes("key "));
      const running = await jobs.wait(id, { ms: 1 });
      assert.deepEqual(running.progress, { done: 1, total: 2, message: "[masked API_KEY]" });
      for (const { logs } of [running, await jobs.stop(id)]) {
        assert.match(logs, /noise\nkey \[masked API_KEY\]\n(warning\n)?$/);
        assert.ok(logs.length <= LIMITS.logBytes);
      }
    },
  );
}

Deno.test("jobs have a limit of their own, and leave every slot to quick calls", {
  ignore: lacksLanguage("bash"),
}, async () => {
  using space = scratch({ "gates/keep": "" });
  await using kiln = open(space);
  const source = "progress 1; until [[ -e gates/$ARG_gate ]]; do sleep 0.5; done; echo 1";
  await kiln.grant({ name: "gated", language: "bash", source, permissions: { read: ["gates"] } });
  const start = () => kiln.startJob("gated", { gate: "never" });
  const ids = await Promise.all(Array.from({ length: LIMITS.jobs }, start));
  await assert.rejects(start(), { code: "over_limit" });

  let running = 0;
  const context = { onProgress: () => running++ };
  const calls = Array.from(
    { length: LIMITS.runningCalls },
    () => kiln.result("gated", { gate: "go" }, context),
  );
  await until(() => running === LIMITS.runningCalls);
  Deno.writeTextFileSync(`${space.project}/gates/go`, "");
  await Promise.all(calls);

  const jobs = await kiln.jobs();
  await jobs.stop(ids[0]);
  await start();
  await kiln.revoke("gated");
  assert.equal((await jobs.wait(ids[1], { ms: 30_000 })).outcome.fault.type, "Revoked");
});
