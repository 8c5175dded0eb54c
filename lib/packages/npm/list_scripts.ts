import { join } from "node:path";
import { tryStat } from "../../files/stat.ts";
import { stripBom } from "../../text/normalize.ts";

const EVENTS = ["preinstall", "install", "postinstall"];

/** The part of a node in Arborist's tree that is read here. */
export interface PackageNode {
  packageName: string;
  version: string;
  path: string;
  /** The path from the root of the install, such as `node_modules/a`. */
  location: string;
  optional: boolean;
  isProjectRoot: boolean;
  edgesOut: Map<string, { to: PackageNode | null }>;
}

/** A package that has something to run at install. */
export interface ScriptedPackage
  extends Pick<PackageNode, "packageName" | "version" | "location" | "optional"> {
  scripts: { event: string; command: string }[];
  /** It has the sources of an add-on. */
  hasGypFile: boolean;
}

/** Lists the unpacked packages that have install scripts, each after those that it depends on. */
export function listScripts(root: PackageNode): ScriptedPackage[] {
  const seen = new Set<PackageNode>();
  const visit = (node: PackageNode | null): ScriptedPackage[] => {
    if (!node || seen.has(node)) return [];
    seen.add(node);
    const before = [...node.edgesOut.values()].flatMap(({ to }) => visit(to));
    return node.isProjectRoot ? before : [...before, ...readScripts(node)];
  };
  return visit(root);
}

function readScripts(node: PackageNode): ScriptedPackage[] {
  const { path, packageName, version, location, optional } = node;
  // An optional package for another system is in the tree, and not on disk.
  if (!tryStat(join(path, "package.json"))) return [];
  const manifest = JSON.parse(stripBom(Deno.readTextFileSync(join(path, "package.json"))));
  const commands = { ...manifest.scripts };
  const hasGypFile = manifest.gypfile !== false && tryStat(join(path, "binding.gyp")) !== undefined;
  if (hasGypFile && !commands.preinstall) commands.install ||= "node-gyp rebuild";
  const scripts = EVENTS.filter((event) => commands[event])
    .map((event) => ({ event, command: String(commands[event]) }));
  return scripts.length > 0
    ? [{ packageName, version, location, optional, scripts, hasGypFile }]
    : [];
}
