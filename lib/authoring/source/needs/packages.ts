import { splitPackage } from "../../../../runners/javascript/specifiers.ts";
import type { PackageImport } from "../../../../runners/python/inspect/inspect.ts";
import { readScriptMetadata } from "../../../../runners/python/script_metadata.ts";
import type { Runtimes } from "../../../calls/runtimes.ts";
import type { Entry } from "../../../catalog/entry.ts";
import { programOf } from "../../../catalog/program.ts";
import { isJsonObject } from "../../../json/exact.ts";
import { parseJsonc } from "../../../json/jsonc/parse.ts";

/** Returns the text of the nearest file with this name, beside the script or above it. */
export type ReadManifest = (name: string) => string | undefined;

/** Adds the packages that a source declares. A dependency that the entry names is left as it is. */
export async function withDeclaredPackages(
  entry: Entry,
  runtimes: Pick<Runtimes, "interpreter">,
  readManifest?: ReadManifest,
): Promise<Entry> {
  const { language, dependencies = [] } = entry;
  if (language === "bash" || language === "ruby") return entry;
  // An author who lists packages has had the last word on what the files beside the script say.
  const read = entry.dependencies ? undefined : readManifest;
  const declared = language === "python"
    ? await pypiSpecs(entry, runtimes, read)
    : await npmSpecs(entry, read);
  const nameOf = (spec: string): string =>
    language === "python"
      ? /^[\w.-]*/.exec(spec)![0].toLowerCase().replace(/[_.]/g, "-")
      : splitPackage(spec).name;
  const added = [...new Map(declared.map((spec) => [nameOf(spec), spec]))]
    .flatMap(([name, spec]) => dependencies.some((own) => nameOf(own) === name) ? [] : spec);
  if (added.length === 0) return entry;
  return { ...entry, dependencies: [...dependencies, ...added], pinned: undefined };
}

async function pypiSpecs(
  entry: Entry,
  runtimes: Pick<Runtimes, "interpreter">,
  read?: ReadManifest,
): Promise<string[]> {
  const { dependencies } = await readScriptMetadata(entry.source!);
  if (dependencies) return dependencies.flatMap(specOfRequirement);
  // A tool that works as it is must not wait for packages, or fail, because of a file beside it.
  const imports = read ? await pythonImports(entry, runtimes) : [];
  const requirements = imports.some(({ installed }) => !installed) && read?.("requirements.txt");
  if (!requirements) return [];
  // Options, such as another index or a hash, are not the script's to choose.
  return requirements.replace(/\\\r?\n/g, " ").split(/[\r\n]/)
    .map((line) => line.replace(/(^|\s)[#-].*/s, "")).flatMap(specOfRequirement);
}

/** The modules that a Python tool imports from packages, and whether its Python has each already. */
export async function pythonImports(
  entry: Entry,
  runtimes: Pick<Runtimes, "interpreter">,
): Promise<PackageImport[]> {
  const { packageImports } = await import("../../../../runners/python/inspect/inspect.ts");
  return await packageImports(programOf(entry), await runtimes.interpreter("python"));
}

/** Deno names a system as a marker does, in lower case, but for these. */
const SYSTEMS: Record<string, string> = { win32: "windows" };

/** A marker that names another system drops the requirement. Any other marker is left out. */
function specOfRequirement(line: string): string[] {
  const [spec, marker = ""] = line.split(";").map((part) => part.trim());
  const [, operator, system] =
    /^(?:sys_platform|platform_system)\s*([=!]=)\s*["'](\w+)["']$/.exec(marker) ?? [];
  const isHere = system && (SYSTEMS[system] ?? system.toLowerCase()) === Deno.build.os;
  return spec && (!system || isHere === (operator === "==")) ? [spec] : [];
}

/** Takes each `npm:` import, and the range in package.json of each other package that is imported. */
async function npmSpecs(entry: Entry, read?: ReadManifest): Promise<string[]> {
  const program = programOf(entry);
  const texts = [program.source, ...Object.values(program.files)];
  if (!read && !texts.some((text) => text.includes("npm:"))) return [];
  const { packageImports } = await import("../../../../runners/javascript/inspect/imports.ts");
  const specifiers = packageImports(program, entry.language === "typescript");
  const manifest = specifiers.some((one) => !splitPackage(one).version) && read?.("package.json");
  const fields = manifest ? parseJsonc(manifest, "package.json") : {};
  const ranges = Object.assign(
    Object.create(null),
    ...isJsonObject(fields) ? [fields.devDependencies, fields.dependencies] : [],
  );
  return specifiers.flatMap((specifier) => {
    const { name, version = ranges[name] } = splitPackage(specifier);
    return version ? `${name}@${version}` : specifier.startsWith("npm:") ? name : [];
  });
}
