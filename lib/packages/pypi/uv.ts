import { join } from "node:path";
import { stringify } from "@decimalturn/toml-patch";
import { findProgram } from "../../sandbox/programs.ts";
import { tryStat } from "../../files/stat.ts";
import type { Installation } from "../request.ts";
import { type CommandOutput, run } from "./command.ts";
import { type Settings, words } from "./settings.ts";
import { makeVenv } from "./venv.ts";
import { pythonIn } from "../../../runners/python/interpreter/venv.ts";

/** These variables say where packages come from. The rest would change what an install does. */
const KEPT = new RegExp(
  "^UV_(DEFAULT_INDEX|INDEX.*|EXTRA_INDEX_URL|FIND_LINKS|INSECURE_HOST|KEYRING_PROVIDER|" +
    "CREDENTIALS_DIR|NATIVE_TLS|SYSTEM_CERTS|TLS_.*|HTTP_.*|OFFLINE|EXCLUDE_NEWER)$",
);

/** Returns uv if it is on PATH and works. A version manager's shim may lead nowhere. */
export async function findUv(installation: Installation): Promise<string | undefined> {
  const uv = findProgram("uv", installation.env.PATH ?? installation.env.Path ?? "");
  return uv && (await run(installation, [uv, "--version"])).success ? uv : undefined;
}

export async function runUv(
  installation: Installation,
  settings: Settings,
  { uv, args, links }: { uv: string; args: string[]; links: string[] },
): Promise<CommandOutput> {
  await Deno.writeTextFile(join(installation.work, "uv.toml"), stringify(settings.uvFile));
  const python = pythonIn(await makeVenv(installation, { withPip: false }));
  const own = Object.entries(installation.env).filter(([name]) => KEPT.test(name));
  const chosen = settings.uv.main || settings.uv.extra.length > 0;
  const env = { ...Object.fromEntries(own), ...borrowFromPip(settings, installation.env) };
  // The option of this name would replace the user's variable.
  if (links.length > 0) env.UV_FIND_LINKS = [env.UV_FIND_LINKS ?? [], links].flat().join(",");
  return await run(installation, [
    ...[uv, "pip", "install", "--python", python, "--no-progress"],
    // With this, uv looks for no other file of settings, in a project or anywhere else.
    ...["--config-file", "uv.toml"],
    // Files are linked out of this cache, so it must be as well protected as they are.
    ...["--cache-dir", join(installation.cache, "uv"), "--link-mode=hardlink"],
    ...settings.pip.none && !chosen ? ["--no-index"] : [],
    ...args,
  ], env);
}

/** Returns pip's settings under uv's names, wherever uv has none of its own. */
function borrowFromPip(
  { pip, uv, uvFile, connection }: Settings,
  env: Record<string, string>,
): Record<string, string> {
  const borrowsExtra = uv.extra.length === 0 && pip.extra.length > 0;
  const borrowed = {
    UV_DEFAULT_INDEX: !uv.main && pip.main,
    UV_INDEX: borrowsExtra && pip.extra.join(" "),
    // pip takes the best version on any index, where uv would stop at the first that has the name.
    UV_INDEX_STRATEGY: borrowsExtra && !env.UV_INDEX_STRATEGY && !uvFile["index-strategy"] &&
      "unsafe-best-match",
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
