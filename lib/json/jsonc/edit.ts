import { UsageFailure } from "../../errors/failure.ts";
import { canonicalJson } from "../digest.ts";
import { isJsonObject, type Json, type JsonObject } from "../exact.ts";
import {
  commentsOf,
  type Container,
  type Item,
  joinContainer,
  joinDocument,
  splitContainer,
  splitDocument,
} from "./container.ts";
import { type Layout, layoutOf, layoutWithin, render, withComments } from "./layout.ts";
import { parseJsonc } from "./parse.ts";
import { commentsIn } from "./scan.ts";

/**
 * Sets the value at `path`, creating objects on the way. Every comment is kept, and so is the text
 * of everything that did not change.
 */
export function setInJsonc(text: string, path: string[], value: Json): string {
  parseJsonc(text, "JSON");
  const layout = layoutOf(text);
  return joinDocument(setAt(withValue(splitDocument(text), layout), { path, value, layout }));
}

/** Adds an empty object to a document that is blank or holds only comments. */
export function withValue(document: Item, { eol }: Layout): Item {
  if (document.value) return document;
  const lead = /^\uFEFF?$|[\r\n]$/.test(document.lead) ? document.lead : document.lead + eol;
  return { ...document, lead, value: "{}", trail: eol };
}

export function newItem(key: string | undefined, value: Json, layout: Layout): Item {
  const head = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const lead = layout.eol + layout.indent;
  return { lead, head, key, value: render(value, layout), gap: "", trail: "" };
}

/** Gives an item a new value, and rewrites only the parts of its text that differ. */
export function changeItem(item: Item, value: Json, layout: Layout): Item {
  if (hasValue(item, value)) return item;
  const comments = commentsIn(item.value);
  const merge = isJsonObject(value)
    ? item.value[0] === "{"
    : Array.isArray(value) && item.value[0] === "[" && comments.length > 0;
  if (!merge) {
    const lead = withComments(comments, item.lead, layout);
    return { ...item, lead, value: render(value, layout) };
  }
  const container = splitContainer(item.value);
  const inner = layoutWithin(container, layout);
  const steps = Array.isArray(value)
    ? arraySteps(container.items, value, inner)
    : objectSteps(container.items, value as JsonObject, inner);
  return { ...item, value: joinContainer(refill(container, steps, layout), layout.eol) };
}

/** An item to keep or add, or one to drop. */
export type Step = Item | { drop: Item };

/** Replaces a container's items. The comments of a dropped item stay where the item was. */
export function refill(container: Container, steps: Step[], layout: Layout): Container {
  const inner = layoutWithin(container, layout);
  const items: Item[] = [];
  let orphans: string[] = [];
  for (const step of steps) {
    if ("drop" in step) { for (const comment of commentsOf(step.drop)) orphans.push(comment); }
    else if (orphans.length === 0) items.push(step);
    else {
      items.push({ ...step, lead: withComments(orphans, step.lead, inner) });
      orphans = [];
    }
  }
  let { tail } = container;
  const lastOnOwnLine = /[\r\n]/.test(items.at(-1)?.lead ?? "");
  if (!tail.includes("/")) {
    if (items.length === 0 && orphans.length === 0 && !container.openingComment) tail = "";
    else if (lastOnOwnLine && !/[\r\n]/.test(tail)) tail = layout.eol + layout.indent;
  }
  return { ...container, items, tail: withComments(orphans, tail, inner) };
}

function setAt(
  item: Item,
  { path, value, layout }: { path: string[]; value: Json; layout: Layout },
): Item {
  if (path.length === 0) return changeItem(item, value, layout);
  const [key, ...rest] = path;
  const nested = (keys: string[]): Json =>
    keys.reduceRight((inner, key) => ({ [key]: inner }), value);
  if (item.value === "null") return changeItem(item, nested(path), layout);
  if (item.value[0] !== "{") {
    const holder = item.key === undefined ? "the file" : JSON.stringify(item.key);
    throw new UsageFailure(`Cannot set "${key}": ${holder} is not a JSON object. Make it one.`);
  }
  const container = splitContainer(item.value);
  const inner = layoutWithin(container, layout);
  const { items } = container;
  const at = items.findLastIndex((member) => member.key === key);
  const steps = at < 0
    ? [...items, newItem(key, nested(rest), inner)]
    : items.with(at, setAt(items[at], { path: rest, value, layout: inner }));
  return { ...item, value: joinContainer(refill(container, steps, layout), layout.eol) };
}

/**
 * Keeps members in their order, and puts a new one after the member that precedes it in `value`.
 */
function objectSteps(items: Item[], value: JsonObject, layout: Layout): Step[] {
  const kept = new Map(items.map((item) => [item.key!, item]));
  const following = new Map<string | undefined, Item[]>([[undefined, []]]);
  let previous: string | undefined;
  for (const [key, member] of Object.entries(value)) {
    if (member === undefined) continue;
    if (kept.has(key)) following.set(previous = key, []);
    else following.get(previous)!.push(newItem(key, member, layout));
  }
  return [
    ...following.get(undefined)!,
    ...items.flatMap((item): Step[] =>
      following.has(item.key) && kept.get(item.key!) === item
        ? [changeItem(item, value[item.key!], layout), ...following.get(item.key)!]
        : [{ drop: item }]
    ),
  ];
}

/** Keeps the elements that match at either end, and changes those in between pair by pair. */
function arraySteps(items: Item[], values: Json[], layout: Layout): Step[] {
  const shared = Math.min(items.length, values.length);
  let start = 0;
  while (start < shared && hasValue(items[start], values[start])) start++;
  let end = 0;
  while (start + end < shared && hasValue(items.at(-1 - end)!, values.at(-1 - end)!)) end++;
  const old = items.slice(start, items.length - end);
  const fresh = values.slice(start, values.length - end);
  return [
    ...items.slice(0, start),
    ...fresh.map((value, at) =>
      old[at] ? changeItem(old[at], value, layout) : newItem(undefined, value, layout)
    ),
    ...old.slice(fresh.length).map((drop) => ({ drop })),
    ...items.slice(items.length - end),
  ];
}

function hasValue(item: Item, value: Json): boolean {
  return canonicalJson(parseJsonc(item.value, "JSON")) === canonicalJson(value);
}
