import { Failure, messageOf } from "../errors/failure.ts";
import { findProgram, programPath } from "../sandbox/programs.ts";
import { capture } from "./capture.ts";

const SERVICE = "toolkiln";
const SECURITY = "/usr/bin/security";
const BUS = "DBUS_SESSION_BUS_ADDRESS";

/** Where a value is in the system's keychain. */
export interface KeychainItem {
  id: string;
  /** The session bus on which it was stored. MCP clients start servers without that variable. */
  bus?: string;
}

/** A keychain, reached through the system's own program for it. No value is ever an argument. */
export interface Keychain {
  title: string;
  write(id: string, secret: { label: string; value: string }): Promise<unknown>;
  read(id: string): Promise<string>;
  remove(id: string): Promise<unknown>;
  /** Throws if the keychain does not answer. */
  probe(): Promise<unknown>;
}

/** Returns the keychain that holds `item`, or the one for new values. Throws if there is none. */
export function findKeychain(project: string | undefined, item?: KeychainItem): Keychain {
  if (Deno.build.os === "darwin") return macosKeychain;
  if (Deno.build.os === "windows") throw unavailable("toolkiln uses no keychain on Windows.");
  const bus = Deno.env.get(BUS) || item?.bus;
  if (!bus) throw unavailable("This session has no D-Bus, and so no Secret Service.");
  const program = findProgram("secret-tool", `${programPath(project)}:/usr/bin`);
  if (!program) throw unavailable("secret-tool, from libsecret, is not installed.");
  const run = (args: string[], input?: string): Promise<string> =>
    capture(program, args, { input, env: { [BUS]: bus } });
  const attributes = (id: string): string[] => ["service", SERVICE, "account", id];
  return {
    title: "the Secret Service",
    write: (id, { label, value }) => run(["store", `--label=${label}`, ...attributes(id)], value),
    read: (id) => run(["lookup", ...attributes(id)]),
    remove: (id) => run(["clear", ...attributes(id)]),
    probe: () => run(["search", ...attributes("none")]),
  };
}

/** Stores a value as a new item. It is read back, because both programs cut a long one short. */
export async function addItem(
  keychain: Keychain,
  secret: { label: string; value: string },
): Promise<KeychainItem> {
  const id = crypto.randomUUID();
  try {
    await keychain.write(id, secret);
    if (await keychain.read(id) === secret.value) return { id, bus: Deno.env.get(BUS) };
    throw new Error("It did not keep the whole value.");
  } catch (error) {
    await keychain.remove(id).catch(() => {});
    throw unavailable(`It could not be stored in ${keychain.title}. ${messageOf(error)}`);
  }
}

/** Values are kept in base64, which needs no quoting, and which `security` prints unchanged. */
const macosKeychain: Keychain = {
  title: "the macOS keychain",
  write(id, { value }) {
    const encoded = new TextEncoder().encode(value).toBase64();
    const input = `add-generic-password -s ${SERVICE} -a ${id} -w ${encoded}\n`;
    return capture(SECURITY, ["-i"], { input });
  },
  async read(id) {
    const args = ["find-generic-password", "-s", SERVICE, "-a", id, "-w"];
    return new TextDecoder().decode(Uint8Array.fromBase64(await capture(SECURITY, args)));
  },
  remove: (id) => capture(SECURITY, ["delete-generic-password", "-s", SERVICE, "-a", id]),
  probe: () => capture(SECURITY, ["default-keychain"]),
};

function unavailable(message: string): Failure {
  return new Failure(message, { code: "unavailable" });
}
