import type { Remedy } from "../../lib/errors/remedy.ts";

const PACKAGE = /^((?:@[^/@]+\/)?[^/@]+)(?:@([^/]*))?(\/.*)?$/;
const ENDINGS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".json", "/index.ts", "/index.js"];

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** Tells whether a specifier is a package's name, and no path, URL or `#` name. */
export function isPackage(specifier: string): boolean {
  return !isRelative(specifier) && !/^(?!npm:)[a-z][\w+.-]*:|^[/\\#]/i.test(specifier);
}

export function isDeclared(specifier: string, dependencies: string[]): boolean {
  const { name } = splitPackage(specifier);
  return isPackage(specifier) && dependencies.some((spec) => splitPackage(spec).name === name);
}

/** Splits `name`, `name@1/sub` or `npm:@scope/name/sub`. The subpath starts with a dot. */
export function splitPackage(
  specifier: string,
): { name: string; version?: string; subpath: string } {
  const [, name = specifier, version, rest = ""] =
    PACKAGE.exec(specifier.replace(/^npm:\/?/, "")) ??
      [];
  return { name, version, subpath: `.${rest}` };
}

/** Lists the paths that a relative import in the tool's file `from` may mean, best first. */
export function localCandidates(specifier: string, from: string): string[] {
  const parts = from.split("/").slice(0, -1);
  for (const part of specifier.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  const path = parts.join("/");
  if (/\.([cm]?ts|json)$/.test(path)) return [path];
  // TypeScript projects name the file that the compiler would write.
  if (/\.[cm]?js$/.test(path)) return [path, path.replace(/js$/, "ts")];
  return ENDINGS.map((ending) => `${path}${ending}`.replace(/^\//, ""));
}

export function explainMissingFile(specifier: string, from: string): string {
  return `Cannot import "${specifier}" from ${from}: no such file was captured with the tool. ` +
    `Local imports need "source_path" and a literal path to a file in the project. ` +
    `Otherwise put the code in "source".`;
}

/** Says why the tool's own code may not import a specifier that is neither relative nor built in. */
export function findImportProblem(
  specifier: string,
  dependencies: string[],
): { message: string; remedies?: Remedy[] } | undefined {
  const cannot = `Cannot import "${specifier}"`;
  if (specifier.startsWith("node:")) return { message: `${cannot}: no such built-in module.` };
  if (!isPackage(specifier)) {
    const message = `${cannot}. A tool imports "node:" built-ins, the npm packages in its ` +
      `"dependencies" or the project's node_modules, and its own files by relative path.`;
    return { message };
  }
  if (isDeclared(specifier, dependencies)) return undefined;
  const { name, version } = splitPackage(specifier);
  if (name === "toolkiln") {
    const message = `${cannot}. The helpers are on the entry point's second parameter: ` +
      `main(args, context) has context.progress, context.call and context.image.`;
    return { message };
  }
  const spec = version ? `${name}@${version}` : name;
  return {
    message: `${cannot}: the package is not declared. Add "${spec}" to the tool's "dependencies".`,
    remedies: [{ action: "add_dependency", dependencies: [...dependencies, spec] }],
  };
}
