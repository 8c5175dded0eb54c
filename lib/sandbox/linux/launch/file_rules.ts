import { tryRealPath } from "../../../files/stat.ts";
import { filesToRun } from "../../program_files.ts";
import type { Launch } from "../../sandbox.ts";
import { closedPaths } from "../../scratch.ts";
import type { Rule } from "./landlock.ts";

const LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"];

/**
 * /etc is listed file by file, because a tool that runs as root could read the secrets beside
 * these.
 */
const SYSTEM_READ = [
  ...LIBRARIES,
  ...["/usr/local/lib64", "/usr/share", "/usr/local/share", "/nix/store", "/etc/ld.so.cache"],
  // Time zones, users, names and media types.
  ...["/etc/localtime", "/etc/timezone", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf"],
  ...["/etc/hosts", "/etc/services", "/etc/protocols", "/etc/mime.types", "/etc/os-release"],
  // Certificates, as Debian, Red Hat, Arch and SUSE keep them.
  ...["/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/crypto-policies"],
  ...["/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust"],
  ...["/etc/ca-certificates", "/var/lib/ca-certificates"],
  // git stops if it cannot read its settings, and plotting needs fonts.
  ...["/etc/gitconfig", "/etc/fonts", "/var/cache/fontconfig"],
  // Compilers and `file`.
  ...["/usr/include", "/usr/local/include", "/etc/magic"],
  // Thread pools size themselves by these.
  ...["/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"],
  ...["/dev/zero", "/dev/random", "/dev/urandom"],
];

/** The library folders are here because programs keep their helpers in them. */
const STANDARD_PROGRAMS = [
  ...["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/libexec", "/nix/store"],
  ...LIBRARIES,
];

export function isStandardProgram(path: string): boolean {
  return STANDARD_PROGRAMS.some((folder) => path.startsWith(`${folder}/`));
}

export function fileRules(launch: Launch, certificates: string[]): Rule[] {
  const { policy, scratch, runtimeFiles = [] } = launch;
  const programs = filesToRun(launch);
  const closed = closedPaths(launch);
  // A tool that may start a shell can already run any script, so it may start those in its scratch
  // folder.
  const standard = policy.standardPrograms || policy.helpers
    ? [...excludePaths(STANDARD_PROGRAMS, closed), scratch]
    : [];
  const allow = (access: Rule["access"], paths: string[], resolved = false): Rule[] =>
    [...new Set(paths)].map((path) => ({ path, access, resolved }));
  return [
    ...allow("read", [
      ...excludePaths([...SYSTEM_READ, ...programs.read], closed),
      ...certificates,
    ]),
    ...allow("run", [...standard, ...excludePaths(programs.run, closed)]),
    ...allow("list", programs.list ?? []),
    ...allow("write", ["/dev/null"]),
    // Landlock cannot leave a protected path out of a folder, so it lets no scope be written. The
    // supervisor makes those changes instead.
    ...allow("read", [...policy.read, ...policy.write, ...runtimeFiles], true),
    ...allow("run", [...policy.run, ...launch.programFolders ?? []], true),
    ...allow("write", policy.cache ? [scratch, policy.cache] : [scratch], true),
  ];
}

/**
 * Returns these folders without any closed path within them, such as a project in /usr/share.
 * Landlock has no rule that denies, so a folder that holds one is replaced by its other entries.
 */
export function excludePaths(folders: string[], closed: string[]): string[] {
  return folders.flatMap((folder) => {
    if (closed.includes(folder)) return [];
    // /lib and /bin are usually links into /usr.
    const real = /^\/(s?bin|lib(64)?)$/.test(folder) && tryRealPath(folder) || folder;
    if (!closed.some((path) => path.startsWith(`${real}/`))) return [folder];
    const entries = [...Deno.readDirSync(real)].filter(({ isSymlink }) => !isSymlink);
    return excludePaths(entries.map(({ name }) => `${real}/${name}`), closed);
  });
}
