import { readSmallFile } from "../sandbox/linux/kernel/file_content.ts";
import type { Journal, RecordedCall } from "./journal.ts";
import type { CallFolder } from "./record/call_folder.ts";
import type { PathChange } from "./record/change_set.ts";
import { type ChangeKind, displayPath, kindOf } from "./record/describe.ts";
import { digestOf, type Entry } from "./record/state.ts";

const TEXT_BYTES = 1024 * 1024;

/** One side of a change. A file that is binary, large or no longer known has no `text`. */
export interface Version {
  kind: Entry["kind"];
  mode: number;
  size: number;
  /** A file's content, or a symlink's target. */
  text?: string;
}

export interface FileDiff {
  path: string;
  change: ChangeKind;
  before?: Version;
  after?: Version;
  /** The call moved the file here from this path, and did not change its content. */
  movedFrom?: string;
}

/** Gives `show` each path that a call changed, by default the latest call. */
export async function diffCall(
  journal: Journal,
  id: string | undefined,
  show: (diff: FileDiff) => void,
): Promise<RecordedCall> {
  const opened = await journal.open(id);
  using folder = opened.folder;
  const { changes } = folder;
  const list = changes.list();
  const origins = new Map(list.map(({ path, before }) => [before?.id, path]));
  for (const change of list) {
    const { path, before, after } = change;
    const origin = after?.kind === "file" && !changes.saved.has(after.id) && origins.get(after.id);
    show({
      path: displayPath(path, journal.root),
      change: kindOf(change),
      before: before ? versionOf(before, oldContent(before, folder)) : undefined,
      after: after ? versionOf(after, newContent(change, folder)) : undefined,
      movedFrom: origin && origin !== path ? displayPath(origin, journal.root) : undefined,
    });
  }
  return opened.call;
}

function oldContent({ id, size }: Entry, folder: CallFolder): Uint8Array | undefined {
  const extent = folder.changes.saved.get(id)?.extent;
  return extent && size <= TEXT_BYTES ? folder.read(extent) : undefined;
}

function newContent({ path, after, copy }: PathChange, folder: CallFolder): Uint8Array | undefined {
  if (copy) return folder.read(copy);
  try {
    const content = readSmallFile(path, TEXT_BYTES);
    return content && digestOf(content) === after?.digest ? content : undefined;
  } catch {
    return undefined;
  }
}

function versionOf({ kind, mode, size, target }: Entry, content?: Uint8Array): Version {
  const isText = content && !content.includes(0);
  return { kind, mode, size, text: isText ? new TextDecoder().decode(content) : target };
}
