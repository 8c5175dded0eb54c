import { parseNetScope } from "../../network/scopes.ts";
import type { Policy, Protection } from "../sandbox.ts";
import { exclusionRules, type WriteRules } from "./exclusions.ts";

const SYSTEM_READ = [
  ...["/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/usr/lib"],
  ...["/usr/share", "/Library/Apple", "/private/var/db/dyld", "/private/var/db/timezone"],
  ...["/private/etc/ssl", "/private/etc/hosts", "/private/etc/services", "/private/etc/protocols"],
  ...[
    "/private/etc/apache2/mime.types",
    "/private/var/select",
    "/private/var/db/xcode_select_link",
  ],
  ...["/dev/zero", "/dev/random", "/dev/urandom"],
  // Homebrew's libraries and certificates. Its `var` folder holds databases, and is left out.
  ...["/opt/homebrew", "/usr/local"].flatMap((prefix) =>
    [
      "Cellar",
      "opt",
      "lib",
      "share",
      "etc/ca-certificates",
      "etc/openssl@3/cert.pem",
      "etc/openssl@3/openssl.cnf",
    ]
      .map((folder) => `${prefix}/${folder}`)
  ),
];

/** /usr/bin/git and /usr/bin/python3 only start the real ones, which are in these. */
const DEVELOPER_TOOLS = ["/Library/Developer/CommandLineTools", "/Applications/Xcode.app/Contents"];
const STANDARD_PROGRAMS = [
  "/bin",
  "/sbin",
  "/usr/bin",
  "/usr/sbin",
  "/usr/libexec",
  ...DEVELOPER_TOOLS,
];

/** `file-read-data` is named because a rule for one operation outranks a rule for its family. */
const READ = "allow file-read* file-read-data file-map-executable";
const RUN = `${READ} process-exec`;

/** `default` leaves out `process-info`, through which any process's environment can be read. */
const BASE = `(version 1)
(deny default)
(deny process-info* nvram* iokit-get-properties)
(allow process-fork)
(allow signal process-info* (target same-sandbox))
(allow process-info* (target self))
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (subpath "/dev/fd"))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name "kern.version") (sysctl-name "kern.hostname")
  (sysctl-name "kern.argmax") (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.usrstack64")
  (sysctl-name "kern.maxproc") (sysctl-name "kern.ngroups") (sysctl-name "kern.boottime")
  (sysctl-name "kern.secure_kernel") (sysctl-name "vm.loadavg") (sysctl-name-prefix "sysctl.proc_"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))`;

/** Bash 3.2 keeps here-documents there, whatever TMPDIR says. */
const HERE_DOCUMENTS = `(allow file-write-data (literal "/private/var/tmp"))
(allow file-read* file-write* (regex #"^/private/var/tmp/sh-thd-[0-9]+$"))`;

interface Surroundings {
  closed?: string[];
  cwd?: string;
  /** These folders can be listed. */
  listed?: string[];
  /** The tool may make and use Unix sockets here. */
  scratch?: string;
  /** The tool's own scopes, without its scratch folder or its interpreter's files. */
  scopes?: Pick<Policy, "read" | "write">;
  protection?: Protection;
}

/**
 * The arguments that make `sandbox-exec` enforce a policy. Paths travel as parameters, so no
 * character in one can change the profile.
 */
export function seatbeltArguments(
  policy: Policy,
  proxyPort: number,
  { closed = [], cwd = "/", scopes = policy, protection, scratch, listed = [] }: Surroundings = {},
): string[] {
  const definitions: string[] = [];
  const rules: WriteRules = (action, paths, { filter = "subpath", also } = {}) =>
    [...new Set(paths)].map((path) => {
      const name = `P${definitions.length / 2}`;
      definitions.push("-D", `${name}=${path}`);
      const match = `(${filter} (param "${name}"))`;
      return `(${action} ${also ? `(require-all ${match} ${also})` : match})`;
    });
  const usesShim = policy.run.some((path) => path.startsWith("/usr/bin/"));
  const programs = policy.standardPrograms ? STANDARD_PROGRAMS : usesShim ? DEVELOPER_TOOLS : [];
  const profile = [
    BASE,
    ...(policy.standardPrograms ? [HERE_DOCUMENTS] : []),
    ...rules(READ, SYSTEM_READ),
    ...rules(RUN, programs),
    // The last rule that matches wins, so the scopes below open what they name within these.
    ...rules("deny file-read-data", closed),
    // `getcwd` opens the folder, and Deno, Ruby and Bash all call it as they start.
    ...rules("allow file-read-data", [cwd, ...listed], { filter: "literal" }),
    ...rules(READ, policy.read),
    ...rules(RUN, policy.run),
    ...rules("allow file-read* file-read-data file-write*", policy.write),
    ...exclusionRules(scopes, protection, rules),
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rules("allow network-bind network-inbound network-outbound", scratch ? [scratch] : []),
    ...rules("allow network-outbound", policy.sockets ?? [], { filter: "literal" }),
    ...[proxyPort, ...loopbackPorts(policy.net)].map((port) =>
      `(allow network-outbound (remote tcp "localhost:${port}"))`
    ),
  ];
  return ["-p", profile.join("\n"), ...definitions, "--"];
}

/** Seatbelt can name no host but this machine, so all others are reached through the proxy. */
function loopbackPorts(scopes: string[]): (number | "*")[] {
  return scopes.map(parseNetScope)
    .filter(({ host }) => ["localhost", "127.0.0.1", "[::1]"].includes(host))
    .map(({ port }) => port ?? "*");
}
