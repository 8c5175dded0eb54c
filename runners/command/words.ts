import { Failure } from "../../lib/errors/failure.ts";
import { type Json, type JsonObject, stringifyExact } from "../../lib/json/exact.ts";
import type { CommandLine, Parameter } from "./command_line.ts";
import type { CommandInput } from "./wire.ts";

type Given = Parameter & { value: Json };

/** argparse takes these for values, although they start with a dash. */
const NEGATIVE_NUMBER = /^-\d+$|^-\d*\.\d+$/;

/** Turns a call's valid arguments into a command line and standard input. */
export function commandInput(values: JsonObject, line?: CommandLine): CommandInput {
  const parameters = line?.parameters ?? [];
  const isTaken = (key: string): boolean =>
    key === line?.selector || parameters.some(({ name }) => name === key);
  const { args = [], stdin = "", ...others } = Object.fromEntries(
    Object.entries(values).filter(([key, value]) => value !== null && !isTaken(key)),
  );
  const words = [
    // Only a written schema can allow an argument that the parser does not name.
    ...Object.entries(others).flatMap(([name, value]) => {
      const form = typeof value === "boolean" ? "switch" : "value";
      return optionWords({ name, form, flag: `--${name}`, value });
    }),
    ...line ? parsedWords(values, line) : [],
    ...listOf(args).map(wordOf),
  ];
  if (words.some((word) => word.includes("\0"))) {
    throw new Failure("An argument holds a NUL character, which no command line can.");
  }
  return { args: words, stdin: wordOf(stdin) };
}

function parsedWords(values: JsonObject, line: CommandLine): string[] {
  const valueOf = (name: string): Json => Object.hasOwn(values, name) ? values[name] : null;
  const chosen = line.selector && valueOf(line.selector);
  const path = chosen ? String(chosen).split(" ") : [];
  const levels = ["", ...path.map((_, depth) => path.slice(0, depth + 1).join(" "))];
  const active = line.parameters.filter(({ of = "" }) => levels.includes(of));
  const stray = line.parameters.find(({ name }) =>
    valueOf(name) !== null && !active.some((one) => one.name === name)
  );
  if (stray) {
    throw new Failure(`"${stray.name}" is an argument of the ${line.selector} "${stray.of}".`);
  }
  return levels.flatMap((level, depth) => {
    const own = active.filter(({ of = "" }) => of === level)
      .map((parameter) => ({ ...parameter, value: valueOf(parameter.name) }));
    return [...levelWords(own, line.parser), ...path.slice(depth, depth + 1)];
  });
}

/** The words of the program itself, or of one subcommand: options, then positional values. */
function levelWords(parameters: Given[], parser: CommandLine["parser"]): string[] {
  const options = parameters.filter((one) => (one.flag ?? one.off) && one.value !== null);
  const positionals = parameters.filter(({ flag, off }) => !flag && !off);
  const gap = positionals.findIndex(({ value }) => value === null);
  const after = gap < 0 ? undefined : positionals.slice(gap).find(({ value }) => value !== null);
  // A parser fills optional places in order, but passes over them for a required one at the end.
  if (after && after.form === "value" && after !== positionals.at(-1)) {
    throw new Failure(`"${after.name}" needs "${positionals[gap].name}", which comes before it.`);
  }
  const operands = positionals.flatMap(({ value }) => listOf(value ?? []).map(wordOf));
  const needsEnd = operands.some((word) => word.startsWith("-") && word !== "-") ||
    (operands.length > 0 && options.some(({ form }) => form === "values"));
  return [
    ...options.flatMap((option) => optionWords(option, parser)),
    ...needsEnd ? ["--"] : [],
    ...operands,
  ];
}

function optionWords(option: Given, parser?: CommandLine["parser"]): string[] {
  const { form, flag = "", off, value } = option;
  if (form === "switch") return [value ? flag : off ?? ""].filter(Boolean);
  if (form === "count") return Array(Number(value)).fill(flag);
  // click would take the "=" of `-o=x` for part of the value, and never takes `x` for an option.
  const attach = (word: string): string[] =>
    parser === "click" && !flag.startsWith("--") ? [flag, word] : [`${flag}=${word}`];
  if (form === "value") return listOf(value).map(wordOf).flatMap(attach);
  const items = listOf(value);
  const groups = items.length > 0 && items.every(Array.isArray) ? items as Json[][] : [items];
  return groups.flatMap((group) => {
    const words = group.map(wordOf);
    if (words.length === 1) return attach(words[0]);
    const unsafe = parser === "argparse" &&
      words.find((word) => /^-./s.test(word) && !NEGATIVE_NUMBER.test(word));
    if (!unsafe) return [flag, ...words];
    throw new Failure(
      `The script would take ${JSON.stringify(unsafe)} in "${option.name}" for an option, as ` +
        `argparse has no way to mark it as one of several values. If it is a path, put "./" first.`,
    );
  });
}

function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [value];
}

function wordOf(value: Json): string {
  return typeof value === "string" ? value : stringifyExact(value);
}
