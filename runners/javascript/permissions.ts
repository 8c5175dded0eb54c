import {
  CREDENTIAL_PATTERN,
  NOT_CREDENTIAL_PATTERN,
  PROTECTED_PATTERN,
} from "../../lib/sandbox/scopes/names.ts";
import type { LaunchContext } from "../runner.ts";
import type { Exclusions } from "./shim/messages.ts";

/** What ordinary packages ask about the machine. None tells of the user or the network. */
const HARMLESS_SYS = [
  "cpus",
  "gid",
  "homedir",
  "hostname",
  "loadavg",
  "osRelease",
  "osUptime",
  "systemMemoryInfo",
  "uid",
  "umask",
];
const SEPARATOR = Deno.build.os === "windows" ? "\\" : "/";
const DEVICES = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/urandom"];

/** Deno compares names, and a client may dial any of them for the same server. */
function spellings(scope: string): string[] {
  const port = /^localhost(:\d+)?$/.exec(scope);
  if (!port) return [scope];
  return ["localhost", "127.0.0.1", "[::1]"].map((host) => host + (port[1] ?? ""));
}

/** Returns the Deno permissions of the Worker in which a tool runs. */
export function permissionsFor(
  { policy, confinement, packages }: LaunchContext,
  { addOns }: { addOns: boolean },
): Deno.PermissionOptions {
  if (confinement === "none") return "inherit";
  const kernel = confinement === "kernel";
  const devices = kernel ? DEVICES : [];
  // node-gyp-build looks for this file to choose an add-on, and stops if it may not.
  const installed = [...packages ? [packages] : [], ...addOns ? ["/etc/alpine-release"] : []];
  const some = (scopes: string[]): string[] | false => scopes.length > 0 && scopes;
  const { sockets = [], cache } = policy;
  // Deno asks for access to a socket's file before it connects.
  const written = [...policy.write, ...cache ? [cache] : [], ...sockets, ...devices];
  return {
    read: some([...policy.read, ...policy.run, ...installed, ...written]),
    write: some(written),
    // Deno cannot tell a tool's own listeners from others, so the kernel's sandbox judges them all.
    net: policy.net.includes("*") || kernel && policy.listen ||
      some([...policy.net.flatMap(spellings), ...sockets.map((path) => `unix:${path}`)]),
    // Deno knows a program by the path that it was found at, the kernel by what it really is.
    run: kernel && (policy.run.length > 0 || packages !== undefined),
    env: true,
    sys: HARMLESS_SYS,
    // Only the kernel can confine native code.
    ffi: kernel && addOns,
    import: false,
  };
}

/** Deno's permissions cannot leave a path out of a folder, so without the kernel the shim does. */
export function exclusionsFor({ policy, scratch }: LaunchContext): Exclusions {
  const anyOf = (paths: string[]): string =>
    `^(${
      ["(?!)", ...paths.map((path) => RegExp.escape(path.replaceAll(SEPARATOR, "/")))].join("|")
    })`;
  const written = policy.write.filter((path) => path !== scratch);
  const [write, all] = [anyOf(written), anyOf([...policy.read, ...written])];
  const credential =
    `(?!${all}$)(?!.*(${NOT_CREDENTIAL_PATTERN}))(?=${all}/).*${CREDENTIAL_PATTERN}`;
  return {
    excluded: `${write}(/.*)?${PROTECTED_PATTERN}|^${credential}`,
    inWriteScope: `${write}(?=/|$)`,
  };
}
