/** What the installer notes beside the `node_modules` that it made. */
export interface InstallRecord {
  /** Some package holds a native add-on. */
  addOns: boolean;
  /** Why a package's install script did not finish, by that package's folder. */
  failedScripts: Record<string, string>;
}

export const INSTALL_RECORD = "toolkiln.json";

/** An install from version 0.1.0 has no record, and may hold anything. */
export function readInstallRecord(packages: string): InstallRecord {
  try {
    return JSON.parse(Deno.readTextFileSync(`${packages}/${INSTALL_RECORD}`));
  } catch {
    return { addOns: true, failedScripts: {} };
  }
}
