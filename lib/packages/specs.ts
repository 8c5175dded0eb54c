import { Failure } from "../errors/failure.ts";
import type { Pins, Registry } from "./request.ts";

const MOST_SPECS = 200;
const MOST_PINS = 5_000;
const LONGEST = 256;

const NPM_NAME = String.raw`(?:@[a-z0-9][\w.~-]*/[\w][\w.~-]*|[a-z0-9][\w.~-]*)`;
const NPM_VERSION = String.raw`\d+\.\d+\.\d+(?:-[a-z0-9.-]+)?(?:\+[a-z0-9.-]+)?`;
const PYPI_NAME = String.raw`[a-z0-9](?:[\w.-]*[a-z0-9])?`;
const PYPI_EXTRAS = String.raw`\[ *${PYPI_NAME}(?: *, *${PYPI_NAME})* *\]`;
const PYPI_CLAUSE = String.raw`(?:[=!~<>]=|===|[<>]) *v?\d[\w.!+*-]*`;
const PYPI_MARKER = /^[\w .,'"<>=!~()*-]{0,1000}$/;

const whole = (pattern: string): RegExp => new RegExp(`^${pattern}$`, "i");

const GRAMMARS = {
  npm: {
    spec: whole(String.raw`(${NPM_NAME})(?:@([\w^~<>=*][\w .^~<>=|*+-]*))?`),
    name: whole(NPM_NAME),
    pin: whole(String.raw`${NPM_VERSION}(?: \|\| ${NPM_VERSION})*`),
    archive: /\.(tgz|tar|tar\.gz)(@|$)/i,
    example: `"zod", "yaml@^2.4" or "@scope/name@1.2.3"`,
  },
  pypi: {
    spec: whole(
      `(${PYPI_NAME})(?: *${PYPI_EXTRAS})?(?: *(${PYPI_CLAUSE}(?: *, *${PYPI_CLAUSE})*))?`,
    ),
    name: whole(PYPI_NAME),
    pin: whole(String.raw`\d[\w.!+-]*`),
    archive: /\.(whl|zip|tar|tgz|tbz|txz|tlz|tar\.(gz|bz2|xz|lz|lzma|zst))(?![\w.-])/i,
    example: `"requests", "pandas>=2,<3" or "httpx[http2]==0.27.0"`,
  },
};

/** Both installers take a name that ends like an archive for a file, so those are refused too. */
function fits(registry: Registry, part: "spec" | "name" | "pin", text: unknown): boolean {
  const grammar = GRAMMARS[registry];
  return typeof text === "string" && text.length <= LONGEST && grammar[part].test(text) &&
    !grammar.archive.test(text);
}

const quote = (value: unknown): string => String(JSON.stringify(value)).slice(0, LONGEST);

/** The name and version range of a spec that passed `checkDependencies`. */
export function splitSpec(registry: Registry, spec: string): { name: string; range?: string } {
  const [, name, range] = GRAMMARS[registry].spec.exec(spec)!;
  return { name, range };
}

/** Refuses anything but registry names with version ranges or extras. */
export function checkDependencies(registry: Registry, specs: string[]): void {
  if (specs.length > MOST_SPECS) {
    throw new Failure(`There are ${specs.length} dependencies; the limit is ${MOST_SPECS}.`);
  }
  const seen = new Set<string>();
  for (const spec of specs) {
    if (!fits(registry, "spec", spec)) {
      throw new Failure(
        `The dependency ${quote(spec)} is not a package name with an optional version range. ` +
          `Write it like ${GRAMMARS[registry].example}. URLs, Git repositories, paths, ` +
          `prefixes, markers and options are not accepted.`,
      );
    }
    // pip combines two specs of one package; npm would silently keep only the last.
    const { name } = splitSpec(registry, spec);
    if (registry === "npm" && seen.has(name)) {
      throw new Failure(`The dependencies name ${quote(name)} twice. Keep one of them.`);
    }
    seen.add(name);
  }
}

/**
 * Returns what a source package needs for its build, or refuses it. The specs come from the package
 * and go to an installer outside the sandbox. Unlike a tool's, they may have markers and brackets.
 */
export function checkBuildRequirements(dependent: string, specs: string[]): string[] {
  const refused = specs.find((spec) => {
    const [requirement, ...marker] = spec.split(";");
    return !fits("pypi", "spec", requirement.replace(/[()]/g, "").trim()) ||
      !PYPI_MARKER.test(marker.join(";"));
  });
  if (refused === undefined && specs.length <= MOST_SPECS) return specs;
  throw new Failure(
    `Building ${dependent} needs ${quote(refused ?? specs)}, which is not a package of the ` +
      `index. URL, Git and path dependencies are never fetched. Choose another package or version.`,
  );
}

export function normalizePypiName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

export const HOW_TO_REPIN =
  `To choose versions afresh, change "dependencies" or delete the entry's "pinned" field.`;

/** Pins come from a catalog that anyone may have edited, and end up in an installer's input. */
export function checkPins(registry: Registry, pins: Pins): void {
  const entries = Object.entries(pins);
  if (entries.length > MOST_PINS) {
    throw new Failure(`There are ${entries.length} pinned packages; the limit is ${MOST_PINS}.`);
  }
  for (const [name, version] of entries) {
    if (!fits(registry, "name", name) || !fits(registry, "pin", version)) {
      throw new Failure(
        `The pin ${quote(name)}: ${quote(version)} is not a package name with an exact version. ` +
          HOW_TO_REPIN,
      );
    }
  }
}
