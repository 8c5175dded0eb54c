import type { Entry } from "../catalog/entry.ts";

/** Every tool that `entry` may call, directly or through others. `find` skips a tool by giving none. */
export function findCallees(entry: Entry, find: (name: string) => Entry | undefined): Entry[] {
  const callees: Entry[] = [];
  const names = new Set(entry.permissions?.tools);
  // A set's iterator also visits the names that are added on the way.
  for (const name of names) {
    const callee = name === entry.name ? undefined : find(name);
    if (!callee) continue;
    callees.push(callee);
    for (const next of callee.permissions?.tools ?? []) names.add(next);
  }
  return callees;
}
