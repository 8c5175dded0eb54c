import { join } from "node:path";
import { stringify } from "smol-toml";
import { findProgram } from "../../sandbox/programs.ts";
import { tryStat } from "../../files/stat.ts";
import type { Job } from "../request.ts";
import { type Finished, run } from "./command.ts";
import { type Settings, words } from "./settings.ts";
import { makeVenv, pythonIn } from "./venv.ts";

/** Variables that say where packages come from. The rest would change what an install does. */
const KEPT = new RegExp(
  "^UV_(DEFAULT_INDEX|INDEX.*|EXTRA_INDEX_URL|FIND_LINKS|INSECURE_HOST|KEYRING_PROVIDER|" +
    "CREDENTIALS_DIR|NATIVE_TLS|SYSTEM_CERTS|TLS_.*|HTTP_.*|OFFLINE|EXCLUDE_NEWER)$",
);

/** uv, if it is on PATH and is not a version manager's shim that leads nowhere. */
export async function findUv(job: Job): Promise<string | undefined> {
  const uv = findProgram("uv", job.env.PATH ?? job.env.Path ?? "");
  return uv && (await run(job, [uv, "--version"])).success ? uv : undefined;
}

export async function runUv(
  job: Job,
  settings: Settings,
  { uv, args }: { uv: string; args: string[] },
): Promise<Finished> {
  await Deno.writeTextFile(join(job.work, "uv.toml"), stringify(settings.uvFile));
  const python = pythonIn(await makeVenv(job, { withPip: false }));
  const own = Object.entries(job.env).filter(([name]) => KEPT.test(name));
  const chosen = settings.uv.main || settings.uv.extra.length > 0;
  return await run(job, [
    ...[uv, "pip", "install", "--python", python, "--no-progress"],
    // With this, uv looks for no other file of settings, in a project or anywhere else.
    ...["--config-file", "uv.toml"],
    // Files are linked out of this cache, so it must be as well protected as they are.
    ...["--cache-dir", join(job.cache, "uv"), "--link-mode=hardlink"],
    ...settings.pip.none && !chosen ? ["--no-index"] : [],
    ...args,
  ], { ...Object.fromEntries(own), ...borrowedFromPip(settings, job.env) });
}

/** pip's settings under uv's names, wherever uv has none of its own. */
function borrowedFromPip(
  { pip, uv, connection }: Settings,
  env: Record<string, string>,
): Record<string, string> {
  const borrowed = {
    UV_DEFAULT_INDEX: !uv.main && pip.main,
    UV_INDEX: uv.extra.length === 0 && pip.extra.join(" "),
    // pip passes over a folder of wheels that is not there; uv would stop.
    UV_FIND_LINKS: uv.links.length === 0 && pip.links.filter(isReachable).join(","),
    UV_INSECURE_HOST: !env.UV_INSECURE_HOST && words(connection["trusted-host"]).join(" "),
    UV_KEYRING_PROVIDER: !env.UV_KEYRING_PROVIDER &&
      connection["keyring-provider"] === "subprocess" && "subprocess",
    SSL_CERT_FILE: !uv.main && connection.cert,
    SSL_CLIENT_CERT: !env.SSL_CLIENT_CERT && connection["client-cert"],
    HTTP_PROXY: connection.proxy,
    HTTPS_PROXY: connection.proxy,
  };
  return Object.fromEntries(
    Object.entries(borrowed).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
}

function isReachable(link: string): boolean {
  return link.includes("://") || tryStat(link) !== undefined;
}
