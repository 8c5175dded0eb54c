import { createHash } from "node:crypto";
import { join } from "node:path";

const FILES_AT_ONCE = 8;
/** A file up to this size is read whole, which costs much less than a stream. */
const SMALL_BYTES = 1024 * 1024;

/** Lists the regular files beneath a folder. It follows no symlink, as a build may have made one. */
export async function listFiles(folder: string): Promise<string[]> {
  const files = [];
  const folders = [folder];
  for (const next of folders) {
    for await (const { name, isDirectory, isFile } of Deno.readDir(next)) {
      if (isDirectory) folders.push(join(next, name));
      else if (isFile) files.push(join(next, name));
    }
  }
  return files;
}

/**
 * Makes each file of a finished install a hard link to the one copy of its content in `store`.
 * This must come after every build, because a build that wrote to a shared file would change other
 * tools' packages.
 */
export async function shareFiles(folder: string, store: string): Promise<void> {
  await Deno.mkdir(store, { recursive: true });
  const files = (await listFiles(folder)).values();
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, async () => {
    // A file that cannot be linked, as on a file system without hard links, stays a copy.
    for (const file of files) await shareFile(file, store).catch(() => {});
  }));
}

async function shareFile(file: string, store: string): Promise<void> {
  const { mode, nlink, size } = await Deno.lstat(file);
  // uv links its files out of a cache of its own.
  if (nlink! > 1) return;
  const hash = createHash("sha256").update(`${mode}\n`);
  if (size <= SMALL_BYTES) hash.update(await Deno.readFile(file));
  else for await (const chunk of (await Deno.open(file)).readable) hash.update(chunk);
  const stored = join(store, hash.digest("hex"));
  try {
    return await Deno.link(file, stored);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  }
  // A power cut can leave the stored copy short, and then this one takes its place.
  const [from, to] = (await Deno.lstat(stored)).size === size ? [stored, file] : [file, stored];
  const link = join(store, `link-${crypto.randomUUID()}`);
  await Deno.link(from, link);
  await Deno.rename(link, to);
}
