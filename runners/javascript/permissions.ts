import type { LaunchContext } from "../runner.ts";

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
): Deno.PermissionOptions {
  if (confinement === "none") return "inherit";
  const kernel = confinement === "kernel";
  const devices = kernel ? DEVICES : [];
  const some = (scopes: string[]): string[] | false => scopes.length > 0 && scopes;
  return {
    read: some([...policy.read, ...policy.write, ...(packages ? [packages] : []), ...devices]),
    write: some([...policy.write, ...devices]),
    net: policy.net.includes("*") || some(policy.net.flatMap(spellings)),
    // Deno knows a program by the path that it was found at, the kernel by what it really is.
    run: kernel && policy.run.length > 0,
    env: true,
    sys: HARMLESS_SYS,
    ffi: false,
    import: false,
  };
}
