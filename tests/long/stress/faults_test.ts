import assert from "node:assert/strict";
import { stress } from "./harness.ts";
import { lacksSmallDisk } from "./small_disk.ts";

const linux = Deno.build.os === "linux";
const fillDisks = linux && !lacksSmallDisk();

Deno.test("four servers and the command line survive kills", { ignore: !linux }, async (t) => {
  const counts = await stress({ seed: 1, kills: 12, fillDisks });
  assert.ok(counts["changes done"] > 0 && counts["calls done"] > 0, JSON.stringify(counts));
  await t.step({
    name: "and full disks, which need root",
    ignore: !fillDisks,
    fn: () => assert.ok(counts["disks filled"] > 0),
  });
});
