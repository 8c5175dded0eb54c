// Builds one file from the installed Deno, with no download: deno task build:offline [--output
// FILE]
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ISOLATION_FLAGS } from "../lib/product/installation.ts";
import { bundle } from "./bundle.ts";
import { inCheckout, step } from "./checkout.ts";
import HEADER from "./offline_header.sh" with { type: "text" };

/** The digest names the unpacked folder, so only builds with the same content share one. */
function digestOfFolder(folder: string): string {
  const hash = createHash("sha256");
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    if (!Deno.statSync(join(folder, path)).isFile) continue;
    hash.update(`${path}\0`).update(Deno.readFileSync(join(folder, path)));
  }
  return hash.digest("hex").slice(0, 20);
}

function headerFor(digest: string): string {
  return HEADER
    .replace("@DIGEST@", digest)
    .replace("@TARGET@", Deno.build.target)
    .replace("@FLAGS@", ISOLATION_FLAGS.join(" "))
    .replace("@FIRST_LINE@", String(HEADER.split("\n").length));
}

if (Deno.build.os === "windows") {
  console.error("The offline file is for Linux and macOS. On Windows, run: deno task build");
  Deno.exit(2);
}
const { values: { output } } = parseArgs({ options: { output: { type: "string" } } });
const file = resolve(output ?? inCheckout("dist", "toolkiln"));
const work = await Deno.makeTempDir({ prefix: "toolkiln-build-" });
try {
  const content = join(work, "content");
  await bundle(join(content, "bundle"));
  await Deno.copyFile(Deno.execPath(), join(content, "deno"));
  await step("tar", ["-czf", "../content.tgz", "deno", "bundle"], content);
  // The file is renamed into place, because the old one may be starting at this moment.
  const tempFile = `${file}.${Deno.pid}.tmp`;
  await Deno.mkdir(dirname(file), { recursive: true });
  await Deno.writeTextFile(tempFile, headerFor(digestOfFolder(content)), { mode: 0o755 });
  await Deno.writeFile(tempFile, await Deno.readFile(join(work, "content.tgz")), { append: true });
  await Deno.rename(tempFile, file);
  console.log(`Built ${file} for ${Deno.build.target}.`);
} finally {
  await Deno.remove(work, { recursive: true });
}
