/** The `exports` or `imports` of a package.json, or any part of them. */
export type Target = string | null | undefined | Target[] | { [key: string]: Target };

function choose(target: Target, conditions: string[]): string | null | undefined {
  if (typeof target !== "object" || target === null) return target;
  const options = Array.isArray(target)
    ? target
    : Object.keys(target).filter((key) => conditions.includes(key)).map((key) => target[key]);
  return options.map((option) => choose(option, conditions)).find((path) => path !== undefined);
}

/** Finds what `subpath` (`.`, `./name` or `#name`) stands for, by Node's rules. */
export function mapSubpath(map: Target, subpath: string, conditions: string[]): string | undefined {
  const bySubpath = typeof map === "object" && map !== null && /^[.#]/.test(Object.keys(map)[0]);
  const entries = (bySubpath ? map : { ".": map }) as Record<string, Target>;
  if (Object.hasOwn(entries, subpath)) return choose(entries[subpath], conditions) ?? undefined;
  const patterns = Object.keys(entries).filter((key) => key.includes("*"))
    .sort((a, b) => b.indexOf("*") - a.indexOf("*") || b.length - a.length);
  for (const pattern of patterns) {
    const [head, tail] = pattern.split("*");
    if (subpath.length < pattern.length || !subpath.startsWith(head) || !subpath.endsWith(tail)) {
      continue;
    }
    const middle = subpath.slice(head.length, subpath.length - tail.length);
    return choose(entries[pattern], conditions)?.replaceAll("*", () => middle);
  }
  return undefined;
}
