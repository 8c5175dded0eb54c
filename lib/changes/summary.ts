/** What a reply says about the files that a call changed. Paths are relative to the project. */
export interface ChangeSummary {
  id: string;
  created: string[];
  modified: string[];
  deleted: string[];
  /** The protected names that the call unpacked into new folders. */
  protected?: string[];
  /** The hooks and settings that were turned off in the repositories that it made. */
  disabled?: string[];
  /** The files whose old content was too large to keep. */
  not_undoable?: string[];
  /** The full length of each list, if any of them was cut short. */
  counts?: Record<string, number>;
  warning?: string;
}

/** This stands in for a summary where nothing watches a tool's writes. */
export const NOT_RECORDED = {
  warning: "Changes to files were not recorded, and cannot be undone. That needs Linux's sandbox.",
} as const;

export type Changes = ChangeSummary | typeof NOT_RECORDED;

/** What an undo did. Each list but `restored` is present only if it has something. */
export interface UndoReport {
  id: string;
  tool: string;
  restored: string[];
  /** These were left as they are, because someone else has changed them since the call. */
  changed_since?: string[];
  too_large?: string[];
  /** These have become protected since the call. */
  protected?: string[];
  warning?: string;
}

export function isComplete(report: UndoReport): boolean {
  return !(report.changed_since || report.too_large || report.protected || report.warning);
}

/** A reply has room for this much text in all of its lists of paths. */
const LIST_BYTES = 1_200;

/** Cuts the lists in `fields` short, each in turn, and adds their full lengths if any was cut. */
export function shortenLists<T extends object>(fields: T): T & { counts?: Record<string, number> } {
  const lists = Object.entries(fields).filter(([, value]) => Array.isArray(value));
  const kept = Object.fromEntries(lists.map(([name]): [string, unknown[]] => [name, []]));
  let room = LIST_BYTES;
  for (let index = 0; room > 0 && lists.some(([, list]) => index < list.length); index++) {
    for (const [name, list] of lists.filter(([, list]) => index < list.length)) {
      room -= new Blob([JSON.stringify(list[index])]).size + 1;
      if (room >= 0) kept[name].push(list[index]);
    }
  }
  if (lists.every(([name, list]) => kept[name].length === list.length)) return fields;
  const counts = Object.fromEntries(lists.map(([name, list]) => [name, list.length]));
  return { ...fields, ...kept, counts };
}
