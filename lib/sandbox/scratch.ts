import { Failure, messageOf } from "../errors/failure.ts";
import { guardScratch, REMOVE_SCRIPT, SYSTEM_PATH } from "./lifetime/reaper.ts";
import type { Launch } from "./sandbox.ts";

const WINDOWS = Deno.build.os === "windows";
const SEPARATOR = WINDOWS ? "\\" : "/";
/** Starts the name of each scratch folder of this server. */
const PREFIX = `${crypto.randomUUID().slice(0, 8)}-`;
/** What a file or folder counts for at least, so that endless empty ones reach the bound too. */
const ENTRY_BYTES = 4096;

/** For each scratch folder, the way to call off its removal by the reaper. */
const guarded = new Map<string, () => Promise<void>>();

/** The folder that holds every tool's scratch folder. No scope may hold it or lie within it. */
export function scratchRoot(): string {
  const named = ["TMPDIR", "TEMP", "TMP"].map((name) => Deno.env.get(name)).find(Boolean);
  return `${Deno.realPathSync(named ?? "/tmp")}${SEPARATOR}toolkiln-scratch-${Deno.uid() ?? 0}`;
}

/** A new, private folder, with symlinks resolved. Give it to `launch` or to `removeScratch`. */
export async function makeScratch(): Promise<string> {
  const root = scratchRoot();
  Deno.mkdirSync(root, { recursive: true, mode: 0o700 });
  // The temp folder is shared, so another user may have taken the name first.
  const { isDirectory, uid, mode } = Deno.lstatSync(root);
  const isPrivate = WINDOWS || (uid === Deno.uid() && (mode! & 0o77) === 0);
  if (!isDirectory || !isPrivate) {
    throw new Failure(
      `${root} is not a folder that only this user can open, so tools cannot keep scratch files ` +
        "there. Remove it, or set TMPDIR to another folder.",
    );
  }
  // First, as the server may be killed at any moment.
  const release = guardScratch(root + SEPARATOR + PREFIX);
  try {
    const path = Deno.makeTempDirSync({ dir: root, prefix: PREFIX });
    guarded.set(path, release);
    return path;
  } catch (error) {
    await release();
    throw new Failure(
      `Cannot make a scratch folder: ${messageOf(error)}. Make room, or set TMPDIR elsewhere.`,
    );
  }
}

/** What no system folder may open up: other scratch folders, the project, and what `launch` adds. */
export function closedPaths({ scratch, cwd, closed = [] }: Launch): string[] {
  return [scratch.slice(0, scratch.lastIndexOf(SEPARATOR)), cwd, ...closed];
}

/** Removes all that the folder holds, whatever its modes. Symlinks are removed, not followed. */
export async function emptyScratch(path: string): Promise<void> {
  try {
    for (const { name, isDirectory } of Deno.readDirSync(path)) {
      // Deno's own recursion runs on a stack that a deep enough folder would overflow.
      await Deno.remove(path + SEPARATOR + name, { recursive: isDirectory && WINDOWS });
    }
  } catch (error) {
    if (WINDOWS) throw error;
    await emptyByShell(path);
  }
}

/**
 * Where a runner may put files that the tool must read but never change, such as its own code. The
 * folder lies beside the scratch folder, and is removed with it.
 */
export function codeFolderOf(scratch: string): string {
  return `${scratch}.code`;
}

/** Never rejects: what cannot be removed is left to the system's cleaning of its temp folder. */
export async function removeScratch(path: string): Promise<void> {
  await Deno.remove(path).catch(async () => {
    await emptyScratch(path);
    await Deno.remove(path);
  }).catch(() => {});
  await Deno.remove(codeFolderOf(path), { recursive: true }).catch(() => {});
  const release = guarded.get(path);
  guarded.delete(path);
  await release?.();
}

export async function holdsMoreThan(folder: string, bytes: number): Promise<boolean> {
  const folders = [folder];
  for (const next of folders) {
    try {
      for await (const { name, isDirectory } of Deno.readDir(next)) {
        const path = next + SEPARATOR + name;
        if (isDirectory) folders.push(path);
        const info = await Deno.lstat(path).catch(() => undefined);
        bytes -= Math.max(ENTRY_BYTES, info?.blocks == null ? info?.size ?? 0 : info.blocks * 512);
        if (bytes < 0) return true;
      }
    } catch { /* The tool removed it meanwhile. */ }
  }
  return false;
}

async function emptyByShell(path: string): Promise<void> {
  const script = `chmod 700 "$1" && set -- "$1"/* "$1"/.[!.]* "$1"/..?* && ${REMOVE_SCRIPT}`;
  const { success, stderr } = await new Deno.Command("/bin/sh", {
    args: ["-c", script, "sh", path],
    clearEnv: true,
    env: { PATH: SYSTEM_PATH },
    stdin: "null",
  }).output();
  if (!success) throw new Error(`Could not empty ${path}: ${new TextDecoder().decode(stderr)}`);
}
