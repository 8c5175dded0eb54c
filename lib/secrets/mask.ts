import { isJsonObject, type Json } from "../json/exact.ts";

/** Masking a value such as `1` or `on` would garble every result and hide nothing. */
const SHORTEST = 4;

/** Replaces the values of a tool's variables wherever they would reach the agent. */
export class Mask {
  /** The length of the longest text that is replaced; 0 when there is none. */
  readonly reach: number;
  readonly #names = new Map<string, string>();
  readonly #pattern: RegExp;

  constructor(env: Record<string, string>) {
    for (const [name, whole] of Object.entries(env)) {
      const value = whole.trim();
      if (value.length < SHORTEST) continue;
      for (const form of formsOf(value)) this.#names.set(form, name);
    }
    const forms = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    this.reach = forms[0]?.length ?? 0;
    this.#pattern = new RegExp(forms.map((form) => RegExp.escape(form)).join("|"), "g");
  }

  text(text: string): string {
    if (this.reach === 0) return text;
    return text.replace(this.#pattern, (form) => `[masked ${this.#names.get(form)}]`);
  }

  value(value: Json): Json {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (isJsonObject(value)) {
      const entries = Object.entries(value);
      return Object.fromEntries(entries.map(([key, item]) => [this.text(key), this.value(item)]));
    }
    if (value === null || typeof value === "boolean") return value;
    return this.#names.has(String(value)) ? this.text(String(value)) : value;
  }
}

/** A value as it is, and as the usual libraries write it in JSON and in URLs. */
function formsOf(value: string): string[] {
  const hex = (unit: string): string => unit.charCodeAt(0).toString(16);
  const json = JSON.stringify(value).slice(1, -1);
  const ascii = json.replace(/[\x7f-\uffff]/g, (unit) => `\\u${hex(unit).padStart(4, "0")}`);
  const url = encodeURIComponent(value.toWellFormed());
  const strict = url.replace(/[!'()*]/g, (unit) => `%${hex(unit).toUpperCase()}`);
  const query = new URLSearchParams({ "": value }).toString().slice(1);
  const python = [strict.replaceAll("%2F", "/"), strict.replaceAll("%20", "+")];
  return [value, json, ascii, url, strict, query, ...python];
}
