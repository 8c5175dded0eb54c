import { Failure } from "../failure.ts";

const SEPARATOR = Deno.build.os === "windows" ? "\\" : "/";

/** The folder that holds every tool's scratch folder. No scope may hold it or lie within it. */
export function scratchRoot(): string {
  const named = ["TMPDIR", "TEMP", "TMP"].map((name) => Deno.env.get(name)).find(Boolean);
  return `${Deno.realPathSync(named ?? "/tmp")}${SEPARATOR}toolkiln-scratch-${Deno.uid() ?? 0}`;
}

/** A new, private folder, with symlinks resolved. */
export async function makeScratch(): Promise<string> {
  const root = scratchRoot();
  Deno.mkdirSync(root, { recursive: true, mode: 0o700 });
  // The temp folder is shared, so another user may have taken the name first.
  const { isDirectory, uid, mode } = Deno.lstatSync(root);
  const isPrivate = Deno.build.os === "windows" || (uid === Deno.uid() && (mode! & 0o77) === 0);
  if (!isDirectory || !isPrivate) {
    throw new Failure(
      `${root} is not a folder that only this user can open, so tools cannot keep scratch files ` +
        "there. Remove it, or set TMPDIR to another folder.",
    );
  }
  return await Deno.makeTempDir({ dir: root });
}

/** Removes all that the folder holds, whatever its modes. Symlinks are removed, not followed. */
export async function emptyScratch(path: string): Promise<void> {
  for (const { name } of entriesOf(path)) await removeAll(`${path}${SEPARATOR}${name}`);
}

export async function removeAll(path: string): Promise<void> {
  try {
    await Deno.remove(path, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    unlock(path);
    await Deno.remove(path, { recursive: true });
  }
}

function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    Deno.chmodSync(folder, 0o700);
    return [...Deno.readDirSync(folder)];
  }
}

function unlock(path: string): void {
  if (!Deno.lstatSync(path).isDirectory) return;
  Deno.chmodSync(path, 0o700);
  for (const { name } of Deno.readDirSync(path)) unlock(`${path}${SEPARATOR}${name}`);
}
