import { join } from "node:path";
import { inCheckout } from "./checkout.ts";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** Joins toolkiln's licence with that of each package that a bundled file came from. */
export function noticesFor(files: string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const own = `toolkiln\n\n${Deno.readTextFileSync(inCheckout("LICENSE"))}`;
  return [own, ...[...folders].map(noticeOf).sort()].join(`\n${"=".repeat(80)}\n`);
}

function noticeOf(folder: string): string {
  const read = (file: string): string => Deno.readTextFileSync(join(folder, file));
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = [...Deno.readDirSync(folder)]
    .filter((file) => file.isFile && /^(licen[cs]e|notice|copying)/i.test(file.name))
    .map((file) => file.name).sort().map(read);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}
