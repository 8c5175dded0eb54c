/**
 * Chooses which names may be listed. Clients turn "." into "_", and some do the same to "-", so a
 * call of `a_b` could run `a.b`. Of names that look alike after that, only the one that clients
 * change least is listed. The others are reached through `call_tool`.
 */
export function listableNames(names: Iterable<string>): Set<string> {
  const alike = Map.groupBy(names, (name) => name.replace(/[.-]/g, "_"));
  return new Set(alike.values().map((group) => group.toSorted(leastChangedFirst)[0]));
}

function leastChangedFirst(a: string, b: string): number {
  const has = (sign: string): number => Number(a.includes(sign)) - Number(b.includes(sign));
  return has(".") || has("-");
}
