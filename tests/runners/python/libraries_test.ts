import assert from "node:assert/strict";
import { runnerFor } from "../../../runners/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { python, test } from "./python.ts";

// A folder of the real wheels: pip download --only-binary :all: -d FOLDER matplotlib
const WHEELS = Deno.env.get("TOOLKILN_TEST_WHEELS");

const SOURCE = `import gc
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from toolkiln import image
def main(args):
    plt.plot([1, 2])
    return {
        "drawn": np.random.random(),
        "figures": len(plt.get_fignums()),
        "values": {np.int64(1): np.ones((300, 300)) @ np.ones(300, dtype=np.int32) > 0},
        "pictures": [image(plt.gcf()), image(plt.gca()), image(Image.new("CMYK", (2, 2)))],
        # The warm process freezes its objects, which hides them from this list.
        "preloaded": not any(item is vars(plt) for item in gc.get_objects()),
    }`;

test("numpy, Pillow and matplotlib work, call after call", async () => {
  assert.ok(WHEELS, "CI needs TOOLKILN_TEST_WHEELS.");
  using space = scratch();
  const { path } = await (await runnerFor("python")).locate({});
  const install = ["install", "--no-index", "--no-compile", "-f", WHEELS, "-t", space.project];
  const args = ["-m", "pip", ...install, "matplotlib"];
  assert.ok((await new Deno.Command(path, { args, env: space.env }).output()).success);
  await using tool = await python(SOURCE, { packages: space.project, chosen: path });
  const results = [await tool.result(), await tool.result(), await tool.result()];
  assert.equal(new Set(results.map(({ drawn }) => drawn)).size, 3);
  for (const { figures, values, pictures } of results) {
    assert.deepEqual([figures, values], [1, { 1: Array(300).fill(true) }]);
    for (const { $content } of pictures) assert.match(atob($content[0].data), /^.PNG/);
  }
  assert.ok(results.every(({ preloaded }) => preloaded), "Each call imported matplotlib again.");
}, !WHEELS && !Deno.env.get("CI"));
