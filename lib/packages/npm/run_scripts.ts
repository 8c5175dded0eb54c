import { dirname, join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import { isFolder } from "../../files/stat.ts";
import { findProgram } from "../../sandbox/programs.ts";
import { type BuildStep, runBuildStep } from "../build_sandbox.ts";
import type { Installation } from "../request.ts";
import { listFiles } from "../share_files.ts";
import type { ScriptedPackage } from "./list_scripts.ts";

const MOST_JOBS = 8;

type NodeTools = Pick<BuildStep, "read" | "run" | "programFolders" | "path" | "env">;

/**
 * Runs install scripts in the sandbox, and returns why any failed, by its package's folder.
 *
 * Most scripts print a notice or download an extra, and their packages work without them. So a
 * failure ends the install only where it leaves a required package without its add-on.
 */
export async function runScripts(
  installation: Installation,
  packages: ScriptedPackage[],
): Promise<Record<string, string>> {
  const failed: Record<string, string> = {};
  if (packages.length === 0) return failed;
  const tools = await findNodeTools(installation);
  for (const scripted of packages) {
    const failure = await runPackageScripts(installation, scripted, tools);
    if (!failure) continue;
    const { location, hasGypFile, optional } = scripted;
    if (hasGypFile && !optional && !await holdsAddOn(installation.target, location)) {
      throw new Failure(
        `${failure}\nBuilding an add-on needs Node with npm, Python, make and a C++ compiler.`,
      );
    }
    installation.onProgress?.(failure.split("\n")[0]);
    failed[location] = failure;
  }
  return failed;
}

/** Looks in one package's folder, or in all. That folder is not opened, as it may now be a link. */
export async function holdsAddOn(target: string, location: string = ""): Promise<boolean> {
  const folder = join(target, location, "/");
  return (await listFiles(target)).some((file) =>
    file.startsWith(folder) && file.endsWith(".node")
  );
}

async function runPackageScripts(
  installation: Installation,
  { packageName, version, location, scripts }: ScriptedPackage,
  tools: NodeTools,
): Promise<string | undefined> {
  const { target } = installation;
  const cwd = join(target, location);
  const bins = [];
  for (let at = cwd; at.length >= target.length; at = dirname(at)) {
    bins.push(join(at, "node_modules", ".bin"));
  }
  for (const { event, command } of scripts) {
    installation.onProgress?.(`Running the ${event} script of ${packageName}`);
    const result = await runBuildStep(installation, {
      ...tools,
      command: ["/bin/sh", "-c", command],
      cwd,
      write: target,
      path: [...bins, ...tools.path],
      env: {
        ...tools.env,
        INIT_CWD: target,
        npm_lifecycle_event: event,
        npm_package_json: join(cwd, "package.json"),
        npm_package_name: packageName,
        npm_package_version: version,
      },
    });
    if ("failure" in result) {
      return `The ${event} script of ${packageName}@${version} failed. ${result.failure}`;
    }
  }
}

/** Scripts expect `node`, and npm's copy of node-gyp, which must not download Node's headers. */
async function findNodeTools({ env, work }: Installation): Promise<NodeTools> {
  const found = findProgram("node", env.PATH ?? "");
  if (!found) return await standInForNode(work);
  const node = Deno.realPathSync(found);
  const prefix = dirname(dirname(node));
  const npm = join(prefix, "lib", "node_modules", "npm");
  const headers = join(prefix, "include", "node");
  return {
    read: [headers],
    run: [node],
    programFolders: [npm],
    path: [
      dirname(node),
      join(npm, "node_modules", "@npmcli", "run-script", "lib", "node-gyp-bin"),
    ],
    env: {
      JOBS: `${Math.min(navigator.hardwareConcurrency, MOST_JOBS)}`,
      NODE: node,
      npm_config_loglevel: "warn",
      npm_node_execpath: node,
      npm_config_node_gyp: join(npm, "node_modules", "node-gyp", "bin", "node-gyp.js"),
      ...isFolder(headers) ? { npm_config_nodedir: prefix } : {},
    },
  };
}

/** Deno acts as Node when it is started by that name. A compiled binary can run only toolkiln. */
async function standInForNode(work: string): Promise<NodeTools> {
  const tools: NodeTools = { read: [], run: [], programFolders: [], path: [], env: {} };
  if (Deno.build.standalone || Deno.build.os === "windows") return tools;
  const bin = join(work, "bin");
  await Deno.mkdir(bin);
  await Deno.symlink(Deno.execPath(), join(bin, "node"));
  return { ...tools, read: [bin], run: [Deno.execPath()], path: [bin] };
}
