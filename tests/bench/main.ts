// deno task bench [--quick] [SECTION…]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { inCheckout, step } from "../../scripts/checkout.ts";

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: { quick: { type: "boolean" } },
  allowPositionals: true,
});
const folder = await Deno.makeTempDir({ prefix: "toolkiln-bench-" });
try {
  if (!Deno.env.has("TOOLKILN_BINARY")) {
    await step(Deno.execPath(), ["task", "build:offline"], inCheckout("."));
    Deno.env.set("TOOLKILN_BINARY", inCheckout("dist/toolkiln"));
  }
  Deno.env.set("XDG_CACHE_HOME", folder);
  // These read TOOLKILN_BINARY as they load.
  const { buildBaseline } = await import("./servers.ts");
  const { latency, rate } = await import("./calls.ts");
  const { start, first, catalog } = await import("./starts.ts");
  const { memory } = await import("./memory.ts");
  const { sizes, operations, features } = await import("./wide.ts");
  const sections = { start, latency, rate, first, catalog, memory, sizes, operations, features };
  const unknown = positionals.find((name) => !Object.hasOwn(sections, name));
  if (unknown) {
    throw new Error(`No section is named ${unknown}: ${Object.keys(sections).join(", ")}`);
  }

  const setting = {
    baseline: await buildBaseline(`${folder}/baseline`),
    rounds: (full) => values.quick ? Math.ceil(full / 5) : full,
  };
  console.log(`${cpus().length} cores of ${cpus()[0].model}, ${Deno.build.os} ${Deno.osRelease()}`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) {
    await sections[name](setting);
  }
} finally {
  await Deno.remove(folder, { recursive: true });
}
