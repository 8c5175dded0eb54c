import { byPath, Descriptor, readEntries, readLinkAt } from "../../kernel/files.ts";
import type { Answer, CallFamily, SupervisedTree } from "../family.ts";
import type { Notification } from "../notification.ts";
import { procLinkOf } from "../resolve.ts";

const MAX_BYTES = 32 * 1024;

/**
 * Leaves credential files out of the listings of a scope's folders. Opening one is refused either
 * way. This only keeps `grep -r`, a formatter or a tool's own loop from stopping at that refusal.
 * Other programs' processes are left out of /proc in the same way.
 */
export function listingCalls({ files }: SupervisedTree): CallFamily {
  function list(call: Notification): Answer {
    const path = readLinkAt(byPath(procLinkOf(call, call.int(0))));
    const isFiltered = path && (path === "/proc" || files.guard.isInScope(path));
    // The copy shares its position with the tool's descriptor.
    const copy = isFiltered ? call.copyDescriptor(call.int(0)) : -1;
    if (copy < 0) return call.continue();
    using folder = new Descriptor(copy);
    while (true) {
      const entries = readEntries(folder.number, Math.min(call.int(2) >>> 0, MAX_BYTES));
      const shown = entries.filter(({ name }) => !files.isUnlisted(`${path}/${name}`));
      // An empty answer means the end of the folder.
      if (shown.length === 0 && entries.length > 0) continue;
      const data = Buffer.concat(shown.map(({ record }) => record));
      if (data.length > 0) call.write(1, data);
      return data.length;
    }
  }
  return { handlers: { getdents64: list } };
}
