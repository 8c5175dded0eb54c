// Runs the benchmark: deno task bench [--quick] [SECTION…]
//
// A section is a file in sections/. Its default export prints a table, and is given:
// - `baseline()`, which starts the server that toolkiln is measured against;
// - `rounds(count)`, which scales a number of samples down under --quick.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { inCheckout, step } from "../../scripts/checkout.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" } },
  allowPositionals: true,
});
const sections = readdirSync(join(import.meta.dirname, "sections"))
  .map((file) => basename(file, ".ts")).sort();
const unknown = positionals.find((name) => !sections.includes(name));
if (unknown) {
  console.error(`No section is named ${unknown}. Choose from: ${sections.join(", ")}`);
  Deno.exit(2);
}

const folder = await Deno.makeTempDir({ prefix: "toolkiln-bench-" });
try {
  if (!Deno.env.has("TOOLKILN_BINARY")) {
    const binary = join(folder, "built", "toolkiln");
    await step(Deno.execPath(), ["task", "build:offline", "--output", binary], inCheckout());
    Deno.env.set("TOOLKILN_BINARY", binary);
  }
  Deno.env.set("XDG_CACHE_HOME", folder);
  // This import comes late, because it reads TOOLKILN_BINARY as it loads.
  const { buildBaseline } = await import("./servers.ts");
  const settings = {
    baseline: await buildBaseline(join(folder, "baseline")),
    rounds: (count) => values.quick ? Math.ceil(count / 5) : count,
  };
  console.log(`${cpus().length} cores of ${cpus()[0].model}, ${Deno.build.os} ${Deno.osRelease()}`);
  for (const name of positionals.length > 0 ? positionals : sections) {
    const { default: measure } = await import(`./sections/${name}.ts`);
    await measure(settings);
  }
} finally {
  await Deno.remove(folder, { recursive: true });
}
