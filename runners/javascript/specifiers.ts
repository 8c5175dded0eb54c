const PACKAGE = /^((?:@[^/@]+\/)?[^/@]+)(?:@([^/]*))?(\/.*)?$/;
const ENDINGS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".json", "/index.ts", "/index.js"];

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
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

/** The paths that a relative import in the tool's file `from` may mean, best first. */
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

export function missingFile(specifier: string, from: string): string {
  return `Cannot import "${specifier}" from ${from}: no such file was captured with the tool. ` +
    `Local imports need "source_path" and a literal path to a file in the project. ` +
    `Otherwise put the code in "source".`;
}

/** Why the tool's own code may not import this, which is neither relative nor built in. */
export function unimportable(specifier: string, dependencies: string[]): string | undefined {
  if (specifier.startsWith("node:")) {
    return `Cannot import "${specifier}": no such built-in module.`;
  }
  if (/^(?!npm:)[a-z][\w+.-]*:|^[/\\#]/i.test(specifier)) {
    return `Cannot import "${specifier}". A tool imports "node:" built-ins, the npm packages in ` +
      `its "dependencies", and its own files by relative path.`;
  }
  const { name, version } = splitPackage(specifier);
  if (dependencies.includes(name)) return undefined;
  if (name === "toolkiln") {
    return `Cannot import "toolkiln". The helpers are on the entry point's second parameter: ` +
      `main(args, context) has context.progress, context.call and context.image.`;
  }
  const spec = JSON.stringify(version ? `${name}@${version}` : name);
  return `Cannot import "${specifier}": the package is not declared. Add ${spec} to the tool's ` +
    `"dependencies", as in "dependencies": [${spec}].`;
}
