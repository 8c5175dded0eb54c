import Arborist from "@npmcli/arborist";
import { join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import { isFolder } from "../../files/stat.ts";
import { splitSpec } from "../specs.ts";
import type { NpmError } from "./explain.ts";
import type { NpmRequest, NpmTree } from "./install.ts";
import { listScripts } from "./list_scripts.ts";
import { PinnedPackuments, pinsOf } from "./pins.ts";
import type { Settings } from "./settings.ts";

/** The part of a node in Arborist's tree that is read here. */
interface TreeNode {
  packageName: string;
  version: string;
  path: string;
  resolved: string | null;
  integrity: string | null;
  isProjectRoot: boolean;
  optional: boolean;
  /** Optional, and not to be installed on this system. */
  inert: boolean;
  errors: NpmError[];
}

/** Reasons for which an optional package is left out for good, and not just this time. */
const PERMANENT_ERRORS =
  /^(E404|ETARGET|ENOVERSIONS|EALLOW.*|EUNSUPPORTEDPROTOCOL|EINCOMPLETEMANIFEST)$/;

/** Tells whether an error comes of what the registry holds, and not of reaching it. */
export function isCertain(error: unknown): boolean {
  const { code = "" } = error as NpmError;
  return error instanceof Failure || PERMANENT_ERRORS.test(code) ||
    ["ERESOLVE", "EBADPLATFORM", "EINVALIDTAGNAME"].includes(code);
}

/** Resolves the specs, checks the whole tree, and only then downloads it. */
export async function installTree(request: NpmRequest, settings: Settings): Promise<NpmTree> {
  const dependencies = Object.fromEntries(request.specs.map((spec) => {
    const { name, range } = splitSpec("npm", spec);
    return [name, range ?? "*"];
  }));
  await Deno.writeTextFile(
    join(request.target, "package.json"),
    JSON.stringify({ private: true, dependencies }),
  );
  const arborist = new Arborist({
    ...settings,
    path: request.target,
    cache: join(request.cache, "npm"),
    packumentCache: new PinnedPackuments(request.pinned),
    preferOnline: true,
    // Scripts run afterwards, in the sandbox.
    ignoreScripts: true,
    binLinks: Deno.build.os !== "windows",
    audit: false,
    packageLock: false,
    allowGit: "none",
    allowRemote: "none",
    allowFile: "none",
    allowDirectory: "none",
  });

  const tree = await arborist.buildIdealTree();
  const nodes: TreeNode[] = [...tree.inventory.values()].filter((node) => !node.isProjectRoot);
  for (const { errors: [error], packageName } of nodes) {
    if (!error) continue;
    const stalePin = error.code === "ETARGET" && Object.hasOwn(request.pinned, packageName);
    if (stalePin || !PERMANENT_ERRORS.test(error.code ?? "")) throw error;
  }
  const found = nodes.filter((node) => node.errors.length === 0);
  found.forEach(checkSource);
  const pinned = pinsOf(found);
  if (request.dryRun) return { pinned, scripted: [] };
  const optional = found.filter((node) => node.optional && !node.inert)
    .map(({ path, packageName }) => ({ path, packageName }));

  // Every spec is now known to be a registry's. Some registries keep their files on another host.
  arborist.options.allowRemote = "all";
  const installed = await arborist.reify({ save: false });

  // npm passes over an optional package that fails to download. Here that would be cached for good.
  const missing = optional.find(({ path }) => !isFolder(path));
  if (missing) {
    throw new Failure(`The download of ${missing.packageName} failed or was damaged. Try again.`);
  }
  return { pinned, scripted: listScripts(installed) };
}

function checkSource({ packageName, version, resolved, integrity }: TreeNode): void {
  const fault = !/^https?:\/\//.test(resolved ?? "")
    ? "HTTP address"
    : !integrity
    ? "checksum"
    : undefined;
  if (fault) {
    throw new Failure(
      `The registry gives no ${fault} for ${packageName}@${version}. Choose another version.`,
    );
  }
}
