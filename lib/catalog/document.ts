import { Failure, UsageFailure } from "../errors/failure.ts";
import type { Json } from "../json/exact.ts";
import {
  type Container,
  type Item,
  joinContainer,
  joinDocument,
  splitContainer,
  splitDocument,
} from "../json/jsonc/container.ts";
import { changeItem, newItem, refill, type Step, withValue } from "../json/jsonc/edit.ts";
import { type Layout, layoutOf, layoutWithin } from "../json/jsonc/layout.ts";
import { parseJsonc } from "../json/jsonc/parse.ts";
import { LIMITS } from "../product/limits.ts";
import { didYouMean } from "../text/nearest.ts";
import type { Entry } from "./entry.ts";
import { byName } from "./names.ts";
import { invalidEntry, readStoredEntry, type StoredEntry, toFileForm } from "./stored.ts";

const VERSION = 1;
const KEYS = ["version", "tools"];

/** The catalog's text, split down to the text of each entry, with its comments and layout. */
interface Parts {
  layout: Layout;
  file: Item;
  root: Container;
  tools: Container;
}

/** A catalog's text. A change returns a new document, and parses only the entries that it touches. */
export class CatalogDocument {
  /** The entries, in name order. */
  readonly tools: ReadonlyMap<string, StoredEntry>;
  readonly #path: string;
  readonly #parts: Parts;
  /** What each of `#parts.tools.items` holds. */
  readonly #stored: StoredEntry[];

  private constructor(path: string, parts: Parts, stored: StoredEntry[]) {
    [this.#path, this.#parts, this.#stored] = [path, parts, stored];
    const tools = new Map<string, StoredEntry>();
    const named = stored.map((tool, at) => tool.name ? tool : { ...tool, name: placeName(at) });
    for (const tool of named.sort(byName)) {
      const twice =
        "The catalog has more than one entry of this name. Rename or delete the others.";
      tools.set(tool.name, tools.has(tool.name) ? invalidEntry(tool.name, twice) : tool);
    }
    this.tools = tools;
  }

  /** Entries whose text is as in `previous` are not read again. Throws `UsageFailure`. */
  static parse(text: string, path: string, previous?: CatalogDocument): CatalogDocument {
    const known = new Map<string, StoredEntry>(
      previous && previous.#parts.tools.items.map(({ value }, at) => [value, previous.#stored[at]]),
    );
    try {
      const parts = splitCatalog(text, path);
      const stored = parts.tools.items.map(({ value }) => known.get(value) ?? read(value, path));
      return new CatalogDocument(path, parts, stored);
    } catch (error) {
      // An error in one part has no line and column in the file, so the whole text is parsed for them.
      parseJsonc(text, path);
      throw error;
    }
  }

  text(): string {
    const { layout: { eol }, file, root, tools } = this.#parts;
    const value = joinContainer(tools, eol);
    const items = root.items.map((item) => item.key === "tools" ? { ...item, value } : item);
    return joinDocument({ ...file, value: joinContainer({ ...root, items }, eol) });
  }

  /** Replaces entries where they are, and puts each new one before the first with a later name. */
  put(entries: Entry[]): CatalogDocument {
    const { layout, root, tools } = this.#parts;
    const inner = layoutWithin(tools, layoutWithin(root, layout));
    const wanted = new Map(entries.map((entry) => [entry.name, toFileForm(entry)]));
    const fresh = [...wanted.keys()].filter((name) => !this.tools.has(name)).sort().reverse();
    if (fresh.length > 0 && tools.items.length + fresh.length > LIMITS.tools) {
      throw new Failure(
        `A catalog holds at most ${LIMITS.tools} tools, and this one would have ` +
          `${tools.items.length + fresh.length}. Remove some first.`,
      );
    }
    const steps: Item[] = [];
    const stored: StoredEntry[] = [];
    const push = (item: Item, tool = read(item.value, this.#path)): void => {
      steps.push(item);
      stored.push(tool);
    };
    const add = (): void => push(newItem(undefined, wanted.get(fresh.pop()!)!, inner));
    const replaced = new Set<string>();
    tools.items.forEach((item, at) => {
      const { name } = this.#stored[at];
      while (fresh.length > 0 && fresh.at(-1)! < name) add();
      if (!wanted.has(name)) return push(item, this.#stored[at]);
      if (replaced.has(name)) {
        throw new Failure(`Cannot save "${name}". ${this.tools.get(name)!.problem}`);
      }
      replaced.add(name);
      push(changeItem(item, wanted.get(name)!, inner));
    });
    while (fresh.length > 0) add();
    return this.#with(steps, stored);
  }

  delete(name: string): CatalogDocument {
    if (!this.tools.has(name)) return this;
    const stays = (at: number): boolean => (this.#stored[at].name || placeName(at)) !== name;
    const steps = this.#parts.tools.items.map((item, at) => stays(at) ? item : { drop: item });
    return this.#with(steps, this.#stored.filter((_, at) => stays(at)));
  }

  #with(steps: Step[], stored: StoredEntry[]): CatalogDocument {
    const { layout, root, tools } = this.#parts;
    const parts = { ...this.#parts, tools: refill(tools, steps, layoutWithin(root, layout)) };
    return new CatalogDocument(this.#path, parts, stored);
  }
}

function placeName(at: number): string {
  return `tools[${at}]`;
}

function read(text: string, path: string): StoredEntry {
  return readStoredEntry(parseJsonc(text, path)!);
}

/** Splits the text, and adds `version` and `tools` if they are missing, ready for the first write. */
function splitCatalog(text: string, path: string): Parts {
  const broken = (fault: string): UsageFailure =>
    new UsageFailure(`${path} is not a catalog that this toolkiln can use: ${fault}`);
  const shape = `Give it the form {"version": ${VERSION}, "tools": [entries]}.`;
  const layout = layoutOf(text);
  const file = withValue(splitDocument(text), layout);
  if (file.value[0] !== "{") throw broken(`it is not a JSON object. ${shape}`);
  const found = splitContainer(file.value);
  const members = new Map<string, Item>();
  for (const item of found.items) {
    if (members.has(item.key!)) throw broken("a top-level name appears twice. Merge the two.");
    members.set(item.key!, item);
    if (item.key !== "tools") parseJsonc(item.value, path);
  }
  const version = parseJsonc(members.get("version")?.value ?? `${VERSION}`, path);
  if (typeof version === "number" && version > VERSION) {
    throw broken(`its version is ${version}, and the newest known is ${VERSION}. Update toolkiln.`);
  }
  if (version !== VERSION) throw broken(`its "version" is not the number ${VERSION}. ${shape}`);
  const stray = [...members.keys()].find((key) => !KEYS.includes(key) && !key.startsWith("$"));
  if (stray !== undefined && !members.has("tools")) {
    throw broken(`it has other fields but no "tools".${didYouMean(stray, KEYS)} ${shape}`);
  }
  const list = members.get("tools")?.value ?? "[]";
  if (list[0] !== "[") throw broken(`its "tools" is not a list. ${shape}`);
  const supply = (key: string, value: Json): Item[] =>
    members.has(key) ? [] : [newItem(key, value, layoutWithin(found, layout))];
  const items = [...supply("version", VERSION), ...found.items, ...supply("tools", [])];
  return { layout, file, root: refill(found, items, layout), tools: splitContainer(list) };
}
