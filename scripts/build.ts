// Builds a release binary: deno task build [--target TRIPLE] [--output FILE] [--notices FILE]
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../lib/errors/failure.ts";
import { ISOLATION_FLAGS } from "../lib/product/installation.ts";
import { bundle } from "./bundle.ts";
import { inCheckout, step } from "./checkout.ts";

const { values: { target = Deno.build.target, output, notices } } = parseArgs({
  options: { target: { type: "string" }, output: { type: "string" }, notices: { type: "string" } },
});
const name = target.includes("windows") ? "toolkiln.exe" : "toolkiln";
const file = resolve(output ?? inCheckout("dist", name));
const work = await Deno.makeTempDir({ prefix: "toolkiln-build-" });
try {
  await bundle(join(work, "bundle"));
  // With a code cache, the binary would run code from the temp folder, where any user can write.
  const flags = ["-A", ...ISOLATION_FLAGS, "--no-code-cache", "--target", target, "--output", file];
  const program = ["--include", "bundle", "bundle/main/main.js"];
  await step(Deno.execPath(), ["compile", ...flags, ...program], work);
  if (notices) await Deno.copyFile(join(work, "bundle", "NOTICES.txt"), notices);
  console.log(`Built ${file} for ${target}.`);
} catch (error) {
  console.error(messageOf(error).trimEnd());
  if (/denort/.test(messageOf(error))) {
    console.error(
      "\ndeno compile could not download its runtime, denort. To build from the Deno that is " +
        "installed, with no download, run:\n\n  deno task build:offline",
    );
  }
  Deno.exitCode = 1;
} finally {
  await Deno.remove(work, { recursive: true });
}
